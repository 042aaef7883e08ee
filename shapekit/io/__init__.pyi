from .gltf import from_trimesh as from_trimesh
from .tables import Table as Table
from .tables import read_table as read_table
from .vtk import from_pyvista as from_pyvista
from .maps import OneWay as OneWay
from .maps import StoredMap as StoredMap
from .maps import read_map as read_map
from .maps import write_map as write_map
