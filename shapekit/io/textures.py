"""The images that materials refer to."""

from io import BytesIO
from pathlib import Path
from typing import Any

from ..appearance import Appearance, Material
from ..errors import blaming_the_file
from ..files import reading, writing


def open_texture(material: Material) -> Any:
    """The material's image, as Pillow's. Only what really is an image gets copied onward."""
    from PIL import Image

    if isinstance(material.texture, bytes):
        return Image.open(BytesIO(material.texture))
    with reading(material.texture or "") as path, blaming_the_file("an image"):
        return Image.open(BytesIO(path.read_bytes()))


def check_textures(look: Appearance) -> None:
    """Fail now if an image is missing or is no image."""
    for material in look.materials:
        if material.texture:
            open_texture(material)


def write_texture(material: Material, mesh_path: Path, number: int) -> str:
    """Copy the material's image beside a mesh, unchanged, and return the copy's name."""
    texture = material.texture or b""
    kind = open_texture(material).format.lower()
    name = f"{mesh_path.name}.{number}.{kind.replace('jpeg', 'jpg')}"
    with writing(mesh_path.with_name(name)) as file:
        file.write(texture if isinstance(texture, bytes) else texture.read_bytes())
    return name
