from .proxy import Proxy as Proxy
from .proxy import prepare as prepare
