"""Small policies that every folder shares: seeds, q-values, progress, phrases and checks."""
