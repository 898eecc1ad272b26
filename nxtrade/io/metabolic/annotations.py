"""Gene annotations from a GAF, gene2go, ec2go, SGD's slim mapping or a table, and ontologies."""

import logging
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import StringIO, TextIOWrapper
from itertools import chain
from typing import NamedTuple

import networkx as nx
import pandas as pd

from nxtrade._utils.checks import check_choice
from nxtrade._utils.phrases import count, some
from nxtrade.errors import InputError, import_extra
from nxtrade.io.text import columns, files
from nxtrade.io.text.files import FilePath
from nxtrade.io.text.tables import read_table

EXPERIMENTAL = "EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP"

_KEYS = "symbol", "id", "synonym"
_BRANCHES = {"P": "biological_process", "F": "molecular_function", "C": "cellular_component"}
# An annotation to the root of a branch says that nothing is known.
_UNKNOWN = {"GO:0008150", "GO:0003674", "GO:0005575", ""}
_NEGATED = re.compile(r"(?i)(?<![a-z])not(?![a-z])")  # NOT, NOT enables or contributes_to|NOT
_EC2GO = re.compile(r"EC:(\S+) > GO:(.*) ; (GO:\d+)")

# Headers, the surest first: beside a GO ID, the column "GO term" holds its name.
_ROLES = {
    "node": "node gene geneid enzyme ko ec protein symbol genename orf id",
    "term": "goid termid term go goterm annotation function pathway label",
}
_OPTIONAL = "name", "branch", "evidence", "qualifier"
_GO_LIST = re.compile(r"(?:GO[:_]\d+[,;|\s]*)+", re.IGNORECASE)


class Annotation(NamedTuple):
    """One node's term. The first four fields are a row of the table of `read_annotations`."""

    node: str
    term: str
    name: str | None = None
    branch: str | None = None
    evidence: str | None = None
    taxon: str | None = None
    qualifier: str = ""


def read_annotations(
    path: FilePath,
    *,
    key: str | None = None,
    evidence: str | Iterable[str] | None = EXPERIMENTAL,
    taxon: int | str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a GAF, NCBI's gene2go, ec2go, SGD's slim mapping, or a table of nodes and terms.

    Annotations qualified by NOT, and those to the root of a branch, are left out.

    The node is the gene's number in gene2go, as in KEGG's human maps, and the EC number in ec2go.
    A table has the two columns node and term, or more under a header that names those two. The
    columns name, branch, evidence and qualifier are optional. A cell may list several GO IDs.

    Args:
        path: The file, gzipped or not. Its content tells the format.
        key: Which of a gene's names is the node, in a GAF or SGD's file: "symbol", "id" or
            "synonym". The default is a GAF's symbol, and SGD's systematic name.
        evidence: The codes to keep where the file has any; by default the experimental ones. None
            keeps all.
        taxon: The NCBI number of the organism, such as 9606, for a file that has several.
        encoding: That of a table, such as "cp1251". By default UTF-8, UTF-16 or cp1252.

    Returns:
        The columns node, term, name and branch. The last two are missing where the file has none.

    See Also:
        `read_ontology` reads the terms' hierarchy, and `read_reactions` the enzymes' reactions.

    References:
        Ashburner et al. (2000). Gene Ontology: tool for the unification of biology. Nature
        Genetics 25, 25-29.

    Examples:
        >>> path = getfixture("tmp_path") / "terms.csv"
        >>> _ = path.write_text("gene,term\\nHXK1,GO:0006096\\n")
        >>> read_annotations(path)[["node", "term"]].values.tolist()
        [['HXK1', 'GO:0006096']]
    """
    if key is not None:
        check_choice(key, "key", _KEYS)
    lines = _data_lines(path)
    if (first := next(lines, None)) is None:
        raise InputError(f"{path} has no annotations. Check that it is the right file.")
    parse = _parser(first[1], key)
    if parse is _gene2go and taxon is not None:  # nearly all lines are other organisms'
        lines = (each for each in lines if each[1].startswith(f"{taxon}\t"))
    found = _parsed(chain([first], lines), parse, path) if parse else _from_table(path, encoding)
    rows = [
        row
        for row in _of_one_taxon(found, taxon, path)
        if row.node and row.term not in _UNKNOWN and not _NEGATED.search(row.qualifier)
    ]
    if not rows:
        of_taxon = "" if taxon is None else f" for taxon {taxon}"
        raise InputError(f"{path} has no annotations{of_taxon}. Check that it is the right file.")
    kept = rows if evidence is None else _with_evidence(rows, evidence, path)
    table = pd.DataFrame(kept).iloc[:, :4]
    return table.drop_duplicates(["node", "term"], ignore_index=True)


def _data_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """Numbered lines without comments, as a stream: gene2go runs to gigabytes."""
    size, packed = 0, files.existing(path).stat().st_size
    with files.read_stream(path) as stream:
        is_wide = stream.read(2) in (BOM_UTF16_LE, BOM_UTF16_BE)
        stream.seek(0)
        text = TextIOWrapper(stream, "utf-16" if is_wide else "utf-8-sig", "replace")
        for number, line in enumerate(iter(partial(text.readline, files.CHUNK), ""), 1):
            files.check_size(path, size := size + len(line), packed, files.MOST_ON_DISK)
            if line.strip() and not line.lstrip('"').startswith(("!", "#")):
                yield number, line.rstrip("\n")


def _parser(line: str, key: str | None) -> Callable[[str], list[Annotation]] | None:
    """What reads a file with this first line, or None for a plain table."""
    fields = line.split("\t")
    if len(fields) >= 15 and fields[8] in _BRANCHES:
        return partial(_gaf, key=key or "symbol")
    if len(fields) == 8 and fields[7] in ("Process", "Function", "Component"):
        return _gene2go
    if len(fields) == 7 and fields[3] in _BRANCHES:
        return partial(_sgd_slim, key=key or "synonym")
    return _ec2go if _EC2GO.match(line) else None


def _parsed(
    lines: Iterable[tuple[int, str]], parse: Callable[[str], list[Annotation]], path: object
) -> Iterator[Annotation]:
    for number, line in lines:
        try:
            yield from parse(line)
        except (ValueError, LookupError) as error:
            raise InputError(
                f"{path}, line {number}: it is not laid out as the lines before it. Mend the "
                "line, or download the file again."
            ) from error


def _gaf(line: str, key: str) -> list[Annotation]:
    fields = line.split("\t")
    _, identifier, symbol, qualifier, term, _, evidence, _, aspect, _, synonyms = fields[:11]
    names = {"id": [identifier], "symbol": [symbol], "synonym": synonyms.split("|")}[key]
    taxon = fields[12].partition("|")[0].rpartition(":")[2]  # a second one is a host or a parasite
    rest = term, None, _BRANCHES[aspect], evidence, taxon, qualifier
    return [Annotation(name, *rest) for name in names]


def _gene2go(line: str) -> list[Annotation]:
    taxon, gene, term, evidence, qualifier, name, _, category = line.split("\t")
    return [Annotation(gene, term, name, _BRANCHES[category[0]], evidence, taxon, qualifier)]


def _sgd_slim(line: str, key: str) -> list[Annotation]:
    systematic, symbol, identifier, aspect, name, term, _ = line.split("\t")
    node = {"id": identifier, "symbol": symbol or systematic, "synonym": systematic}[key]
    return [Annotation(node, term, name, _BRANCHES[aspect])]


def _ec2go(line: str) -> list[Annotation]:
    ((number, name, term),) = _EC2GO.findall(line)
    return [Annotation(number, term, name, _BRANCHES["F"])]


def _of_one_taxon(
    rows: Iterable[Annotation], taxon: int | str | None, path: object
) -> Iterator[Annotation]:
    wanted = None if taxon is None else str(taxon)
    for row in rows:
        wanted = wanted or row.taxon
        if row.taxon in (None, wanted):
            yield row
        elif taxon is None:
            raise InputError(
                f"{path} has several organisms, such as {wanted} and {row.taxon}. Choose one with "
                "taxon=."
            )


def _with_evidence(
    rows: list[Annotation], evidence: str | Iterable[str], path: object
) -> list[Annotation]:
    codes = {None, *map(str.upper, [evidence] if isinstance(evidence, str) else evidence)}
    kept = [row for row in rows if row.evidence in codes]
    if not kept:
        present = some(sorted({str(row.evidence) for row in rows}))
        raise InputError(f"{path} has only the evidence {present}. evidence=None keeps it all.")
    if dropped := len(rows) - len(kept):
        logging.getLogger("nxtrade").info("Left out %s by evidence.", count(dropped, "annotation"))
    return kept


def _from_table(path: FilePath, encoding: str | None) -> Iterator[Annotation]:
    """Of two columns, with a header or without; or of more, under a header that names them."""
    table = read_table(
        path, ["node", "gene", "geneid", "term", "goid", "goterm"], header=False, encoding=encoding
    )
    rows = table.to_numpy().tolist()
    names = [columns.key(cell).removesuffix("s") for cell in rows[0]]
    positions = columns.find_columns(names, _ROLES, where=str(path))
    node, term = positions.get("node"), positions.get("term")
    # The fly has a gene called ec, so a known name beside a GO ID makes no header.
    if (node, term) != (None, None) and not any(map(_GO_LIST.fullmatch, rows[0])):
        rows = [row for row in rows if row != rows[0]]
    if node is None or term is None:
        if len(names) != 2:
            raise InputError(
                f"{path} is not a GAF, gene2go, ec2go or slim mapping, and has "
                f"{count(len(names), 'column')}. A table needs two, or the headers node and term."
            )
        if term is None:
            go_ids = [sum(bool(_GO_LIST.fullmatch(row[at])) for row in rows) for at in (0, 1)]
            terms_come_first = go_ids[0] > go_ids[1] if any(go_ids) else node == 1
            term = 0 if terms_come_first else 1
        node = 1 - term
    for row in rows:
        cells = {name: cell for name, cell in zip(names, row, strict=True) if cell}
        more = {name: cells[name] for name in _OPTIONAL if name in cells and len(names) > 2}
        yield from (Annotation(row[node], each, **more) for each in _terms(row[term]))


def _terms(cell: str) -> list[str]:
    if _GO_LIST.fullmatch(cell):
        return [f"GO:{number}" for number in re.findall(r"\d+", cell)]
    return [cell]


def read_ontology(path: FilePath, *, encoding: str | None = None) -> nx.DiGraph:
    """Read an OBO file as a graph with an arc from each term to its parents.

    A term's parents are given by is_a, and by part_of within one branch. Obsolete terms are left
    out. This needs the package obonet.

    Args:
        path: The file, gzipped or not.
        encoding: That of the text. By default UTF-8, UTF-16 or cp1252.

    Returns:
        A directed graph of terms, each with the file's attributes, such as name and namespace. A
        parent that the file names but does not define, as in a slim, has only `stub=True`.

    See Also:
        `read_annotations` reads which gene has which term.

    Examples:
        >>> path = getfixture("tmp_path") / "small.obo"
        >>> _ = path.write_text("ontology: small\\n\\n[Term]\\nid: T:2\\nis_a: T:1\\n")
        >>> list(read_ontology(path).edges)
        [('T:2', 'T:1')]
    """
    obonet = import_extra("obonet", extra="ontology")
    text = files.read_text(path, encoding)
    if "[Term]" not in text:
        raise InputError(f"{path} has no terms. Use an OBO file, such as go-basic.obo.")
    with files.reading(path, "an OBO file"):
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
