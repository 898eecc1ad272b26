"""The 73 orbits of up to five nodes, in the manner of EVOKE (Pashanasangi and Seshadhri, 2020)."""
