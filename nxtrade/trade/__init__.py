"""The choices that make a network of trade flows."""
