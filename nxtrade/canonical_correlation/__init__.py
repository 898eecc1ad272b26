"""Canonical correlation analysis: how do two tables about the same rows go together?"""

from nxtrade.canonical_correlation.analysis import CanonicalAnalysis, cca

__all__ = ["CanonicalAnalysis", "cca"]
