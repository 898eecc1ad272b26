"""Batches: running many items at once, and keeping the finished ones."""
