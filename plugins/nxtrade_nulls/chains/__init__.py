"""Reversible chains that keep a model's constraints exactly."""
