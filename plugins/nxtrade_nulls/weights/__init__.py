"""The null models of weights."""
