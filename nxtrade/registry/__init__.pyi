from . import defaults as defaults
from .lookup import ALL as ALL
from .lookup import Registry as Registry
from .lookup import distances as distances
from .lookup import generators as generators
from .lookup import graphlet_counters as graphlet_counters
from .lookup import null_models as null_models
from .lookup import statistics as statistics
