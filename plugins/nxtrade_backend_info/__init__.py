"""What networkx reads about the backend. `import networkx` loads it, so it imports nothing."""

_SAME_DRAWS = "With a whole number or a random.Random as the seed, the result is networkx's own."

# Each function, and the sentence that networkx adds to its docstring.
FUNCTIONS = {
    "triadic_census": "",
    "triangles": "",
    "clustering": "",
    "average_clustering": "",
    "transitivity": "",
    "square_clustering": "For undirected graphs.",
    "average_neighbor_degree": "Not for multigraphs.",
    "degree_assortativity_coefficient": "",
    "rich_club_coefficient": _SAME_DRAWS,
    "random_reference": _SAME_DRAWS,
    "sigma": _SAME_DRAWS,
    "louvain_communities": "A seed gives the partition that networkx finds with it.",
    "leiden_communities": "Before networkx 3.7, and for weights that are not negative.",
}


def get_info() -> dict[str, object]:
    return {
        "backend_name": "nxtrade",
        "project": "nxtrade",
        "package": "nxtrade",
        "short_summary": "Compiled triangles, degree correlations, edge swaps and communities.",
        "functions": {name: {"additional_docs": note} for name, note in FUNCTIONS.items()},
    }
