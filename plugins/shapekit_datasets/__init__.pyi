from .benchmarking.results import Result as Result
from .benchmarking.running import benchmark as benchmark
from .dataset import Dataset as Dataset
from .dataset import Specimen as Specimen
from .dataset import Truth as Truth
from .dataset import load_dataset as load_dataset
from .dataset import same_order as same_order
from .pyg import PygDataset as PygDataset
