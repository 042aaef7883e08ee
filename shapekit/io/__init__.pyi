from .gltf import from_trimesh as from_trimesh
from .tables import Table as Table
from .tables import read_table as read_table
from .vtk import from_pyvista as from_pyvista
