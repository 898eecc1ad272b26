"""Reactions, annotations and ontologies from the files that biologists use."""
