"""Reads what is known of nodes, of pairs and of whole networks."""
