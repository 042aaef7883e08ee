from .learned import Learned as Learned
from .network import Network as Network
from .plan import Status as Status
from .predicting import Prediction as Prediction
from .predicting import predict as predict
from .training import train as train
