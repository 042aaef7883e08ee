"""Any dataset, for PyTorch Geometric."""

from collections.abc import Callable
from typing import Any

import shapekit
from shapekit.extras import require_extra
from shapekit.files import PathLike

from .dataset import load_dataset

require_extra("learn", "a PyG dataset")
import torch  # noqa: E402
from torch_geometric import data  # noqa: E402


class PygDataset(data.Dataset):
    """Each item has `pos`, `face` and `name`, and whatever else the dataset knows.

    That is: `truth_index` and `truth_point`, the vertices at a template's points; the class
    number `y`; and `labels`, one for each vertex. `pairs` holds the numbers of the test pairs.
    """

    def __init__(
        self,
        dataset: Any,
        folder: PathLike | None = None,
        split: str | None = None,
        transform: Callable[[Any], Any] | None = None,
    ) -> None:
        super().__init__(transform=transform)
        found = load_dataset(dataset, folder)
        splits = {None: found.specimens, "train": found.training, "test": found.test}
        if split not in splits:
            raise shapekit.ShapekitError(f"the split is 'train', 'test' or None, not {split!r}")
        self.specimens = splits[split]
        self.classes = sorted({each.label for each in found.specimens if each.label})
        numbers = {each: number for number, each in enumerate(self.specimens)}
        self.pairs = [(numbers[a], numbers[b]) for a, b in found.pairs if {a, b} <= numbers.keys()]

    def len(self) -> int:
        return len(self.specimens)

    def get(self, index: int) -> Any:
        specimen = self.specimens[index]
        shape = specimen.load()
        item = data.Data(pos=torch.tensor(shape.vertices).float(), name=specimen.name)
        item.face = torch.tensor(shape.faces).T.contiguous()
        if specimen.truth:
            item.truth_index, item.truth_point = map(torch.tensor, specimen.truth(shape))
        if specimen.label:
            item.y = torch.tensor([self.classes.index(specimen.label)])
        if specimen.labels:
            values = shapekit.io.read_field(specimen.labels, shape, labels=True).values
            item.labels = torch.tensor(values) if values.dtype.kind in "biuf" else values.tolist()
        return item
