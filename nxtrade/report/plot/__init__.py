"""Every figure as a function that takes `ax=` and returns the axes.

Save one for a paper with `ax.figure.savefig("figure.pdf")`.
"""

from nxtrade.report.plot.distances import *
from nxtrade.report.plot.graphlets import *
from nxtrade.report.plot.metabolism import *
from nxtrade.report.plot.networks import *
from nxtrade.report.plot.null_models import *
from nxtrade.report.plot.roles import *
