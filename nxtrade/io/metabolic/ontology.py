"""The Gene Ontology, or any other in OBO format, through obonet."""

from io import StringIO

import networkx as nx

from nxtrade.errors import InputError, import_extra
from nxtrade.io.text.files import FilePath, read_text, reading


def read_ontology(path: FilePath, *, encoding: str | None = None) -> nx.DiGraph:
    """Read an OBO file as a graph with an arc from each term to its parents.

    Parents are by is_a, and by part_of within a branch. Obsolete terms are left out. A term has the
    file's attributes, such as name and namespace; one that the file names as a parent but does not
    define, as slims do, has only `stub=True`.

    Examples:
        >>> path = getfixture("tmp_path") / "small.obo"
        >>> _ = path.write_text("ontology: small\\n\\n[Term]\\nid: T:2\\nis_a: T:1\\n")
        >>> list(read_ontology(path).edges)
        [('T:2', 'T:1')]
    """
    obonet = import_extra("obonet", extra="ontology")
    text = read_text(path, encoding)
    if "[Term]" not in text:
        raise InputError(f"{path} has no terms. Use an OBO file, such as go-basic.obo.")
    with reading(path, "an OBO file"):
        relations = obonet.read_obo(StringIO(text, newline=None))
    ontology = nx.DiGraph()
    ontology.add_nodes_from(
        (term, data or {"stub": True}) for term, data in relations.nodes.items()
    )
    branch = dict(relations.nodes(data="namespace"))
    ontology.add_edges_from(
        (child, parent)
        for child, parent, relation in relations.edges(keys=True)
        if relation == "is_a" or (relation == "part_of" and branch[child] == branch[parent])
    )
    return ontology
