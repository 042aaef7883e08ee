from .matching import match_all as match_all
from .result import Collection as Collection
from .result import Member as Member
from .result import load_collection as load_collection
