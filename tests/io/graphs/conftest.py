import pytest

import nxtrade as nt


@pytest.fixture
def sketch():
    """Reads a graph as text: "a>b:2 b-c d | x y" has an arc of weight 2, a link, a lone node, and
    x and y on the second side."""

    def read(path, **options):
        G = nt.read_graph(path, **options)
        words = [str(node) for node in G if not G.degree(node)]
        for source, target, weight in G.edges(data="weight"):
            ends = [str(source), str(target)]
            link = ">".join(ends) if G.is_directed() else "-".join(sorted(ends))
            words.append(link if weight is None else f"{link}:{weight:g}")
        second = sorted(str(node) for node, side in G.nodes(data="bipartite") if side)
        return " ".join([*sorted(words), *(["|", *second] if second else [])])

    return read
