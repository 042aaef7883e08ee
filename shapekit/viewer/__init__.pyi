from .showing import view as view
from .palette import map_colors as map_colors
