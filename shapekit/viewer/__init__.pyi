from .pair_scene import MODES as MODES
from .palette import map_colors as map_colors
from .showing import show_scene as show_scene
from .showing import view as view
