"""Knows a graph file's format by its first bytes, or else by its suffix."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import NamedTuple

from nxtrade.errors import InputError
from nxtrade.io.graphs import markup, matrices, pajek, tables, ucinet
from nxtrade.io.graphs.parsed import GraphOptions, ParsedGraph
from nxtrade.io.text.asking import option
from nxtrade.io.text.sources import Sheet


class Format(NamedTuple):
    """A format, the pattern of its first bytes, and its suffixes."""

    title: str
    start: str | None = None
    suffixes: str = ""
    read: Callable[[Sheet, GraphOptions], ParsedGraph] | None = None
    cure: str = "Save the graph as GraphML or as an edge list."


_COMMENTS = r"(?:\s*+[#%].*+)*+\s*+"
_XML = r"(?:\s|<\?.*?\?>|<!--(?s:.*?)-->|<!DOCTYPE(?!\s+html)[^>]*>)*+<(?:\w+:)?"
_GML_KEYS = r'(?:\w+[ \t]+(?:"[^"]*"|[0-9.]+)\s+)*+'  # such as Creator and Version
_NETWORKX = r"#.*\n# GMT .*\n#.*\n"
_REACTIONS = "Read it with read_reactions."

FORMATS = {
    "graphml": Format("GraphML", _XML + r"graphml\b", ".graphml .graphmlz", markup.read_graphml),
    "gexf": Format("GEXF", _XML + r"gexf\b", ".gexf", markup.read_gexf),
    "mtx": Format("Matrix Market", r"\s*%+\s*MatrixMarket\b", ".mtx", matrices.read_matrix_market),
    "konect": Format("KONECT", r"% *(a?sym|bip)([ \t]+\w+)?[ \t]*\n", "", tables.read_konect),
    "leda": Format("LEDA", _COMMENTS + r"LEDA\.GRAPH", ".gw .leda .lgr", markup.read_leda),
    "pajek": Format(
        "Pajek",
        r"(?>[ \t]*(?:[%#].*|[^,\t\n]*)\n)*?[ \t]*\*(vertices|network)\s",
        ".paj",
        pajek.read_pajek,
    ),
    "gml": Format(
        "GML", _COMMENTS + _GML_KEYS + _COMMENTS + r"graph\s*\[", ".gml", markup.read_gml
    ),
    "dl": Format("UCINET DL", r"\s*dl\b[\s,:]+(n[rcm]?[ =]+[0-9]|format\b)", ".dl", ucinet.read_dl),
    "sif": Format("SIF", None, ".sif", tables.read_sif),
    "adjlist": Format("adjacency list", _NETWORKX, ".adjlist", tables.read_adjacency_list),
    "counted": Format("edge list", None, "", tables.read_counted),
}
TABLES = "edges", "matrix"
_NOT_READ = (
    Format("a web page", _XML + r"(!doctype\s+)?html\b", cure="Download the file itself."),
    Format("SBML", _XML + r"sbml\b", cure=_REACTIONS),
    Format("a KEGG map", _XML + r"pathway\b", cure=_REACTIONS),
    Format("XGMML", _XML + r"graph\s", ".xgmml"),
    Format(
        "XML of another kind than GraphML or GEXF",
        r"\s*<\?xml\b(?!(?s:.*?)<(\w+:)?(graphml|gexf)\b)",
    ),
    Format("JSON", r'\s*(\[\s*)?\{\s*"|\s*\[\s*\[', ".json .cyjs .cx .cx2"),
    Format(
        "Graphviz's DOT",
        r'(?:\s|//.*+|#.*+|/\*(?s:.*?)\*/)*+(strict\s+)?(di)?graph\s*("[^"]*"|\w+)?\s*\{',
        ".dot .gv",
    ),
    Format("a multiline adjacency list", _NETWORKX + r"(.* 0\n)*.* [0-9]+\n.* \{.*\}\n"),
    Format("GDF", r"\s*nodedef>", ".gdf"),
    Format("Tulip's TLP", r"\s*\(tlp\b", ".tlp"),
    Format("Netdraw's VNA", r"\s*\*(node|tie) (data|properties)", ".vna"),
    Format(
        "DIMACS", r"(?:c\b.*\n|\n)*+p +[a-z]+ +[0-9]+ +[0-9]+\s+[acen] ", ".dimacs .col .clq .gr"
    ),
    Format("graph6 or sparse6", r">>(graph|sparse|digraph)6<<", ".g6 .s6 .d6 .graph6 .sparse6"),
    Format("LGL", None, ".lgl"),
    Format("TGF", None, ".tgf"),
    Format("METIS", None, ".metis .graph"),
    Format("YAML", None, ".yaml .yml"),
    Format("RDF", r"\s*@prefix\s", ".rdf .owl .ttl .nt"),
    Format("Harwell-Boeing", None, ".hb .rb .rua .rsa"),
)
_BINARY = (
    Format("a tar archive", None, ".tar .tgz", cure="Unpack it, and name the file of links."),
    Format("a pickle", None, ".pkl .pickle .gpickle .picklez"),
    Format("numpy's format", None, ".npy .npz", cure="Load it, and pass the matrix as the graph."),
    Format("R's format", None, ".rds .rda .rdata"),
    Format("graph-tool's format", None, ".gt .zst"),
    Format("HDF5", None, ".h5 .hdf5"),
    Format("a project of Gephi or Cytoscape", None, ".gephi .cys"),
    Format("UCINET's binary format", None, ".##h .##d", cure="Export it as DL."),
)
_MATLAB = Format("MATLAB's format", cure="Load it with scipy, and pass the matrix as the graph.")
_FIRST_BYTES = 2**16


def check_is_text(name: str, start: bytes) -> None:
    """Name the binary formats that hold graphs, before they fail as text."""
    known = _MATLAB if start.startswith(b"MATLAB ") else None
    if known := known or next((each for each in _BINARY if _has_suffix(name, each)), None):
        raise InputError(f"{name} is {known.title}, which read_graph does not read. {known.cure}")


def read_sheet(sheet: Sheet, options: GraphOptions) -> tuple[str, ParsedGraph]:
    """The format's title, and what the file lists."""
    known = FORMATS.get(options.format) if options.format else _recognise(sheet, options)
    if known is None or known.read is None:
        return tables.read_delimited(sheet, options)
    if any(options.drop) or (options.columns and known.read is not tables.read_counted):
        raise InputError(
            f"{sheet.name} is read as {known.title}, which has no columns or labels to choose."
        )
    parsed = known.read(sheet, options)
    parsed.layout = known.title
    return known.title, parsed


def _recognise(sheet: Sheet, options: GraphOptions) -> Format | None:
    """None stands for a table."""
    if sheet.typed:
        return None
    with sheet.path.open(encoding="utf-8", errors="replace") as text:
        start = text.read(_FIRST_BYTES)
    formats = (*_NOT_READ, *FORMATS.values())
    known = next((x for x in formats if x.start and re.match(x.start, start, re.IGNORECASE)), None)
    sign, way_out = "", ""
    if known is None and not options.columns:
        known = next((each for each in formats if _has_suffix(sheet.name, each)), None)
        sign = " by its suffix"
        way_out = f" If it is an edge list already, add {option(format='edges')}."
    if known and known.read is None:
        fault = f"{sheet.name} is {known.title}{sign}, which read_graph does not read."
        raise InputError(f"{fault} {known.cure}{way_out}")
    return known


def _has_suffix(name: str, known: Format) -> bool:
    unpacked = re.sub(r"\.(gz|bz2|xz)$", "", name.lower())
    return PurePath(unpacked).suffix in known.suffixes.split()
