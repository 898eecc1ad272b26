from nxtrade_nulls.mcmc.rewiring import Rewiring  # noqa: F401
