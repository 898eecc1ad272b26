from nxtrade_nulls.mcmc import *  # noqa: F403
