"""Every figure as a function that takes `ax=` and returns the axes.

Save one for a paper with `ax.figure.savefig("figure.pdf")`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
