"""What do degrees explain? Null models, statistics and their tests."""
