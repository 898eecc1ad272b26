"""What role does a node play? Graphlets, orbits and motifs."""
