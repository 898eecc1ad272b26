"""How far apart are two networks? Distances, features and generators."""
