"""The page of a study of roles."""
