"""The orbits of links in graphlets of up to four nodes, with direction or without."""
