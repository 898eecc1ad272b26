"""A table of nodes and their terms."""

import re
from collections.abc import Iterator

from nxtrade._utils.phrases import count
from nxtrade.errors import InputError
from nxtrade.io.metabolic import Annotation, columns_of
from nxtrade.io.text.columns import key
from nxtrade.io.text.files import FilePath
from nxtrade.io.text.tables import read_table

# Headers, the surest first: beside a GO ID, the column "GO term" holds its name.
_ROLES = {
    "node": "node gene geneid enzyme ko ec protein symbol genename orf id",
    "term": "goid termid term go goterm annotation function pathway label",
}
_OPTIONAL = "name", "branch", "evidence", "qualifier"
_GO_LIST = re.compile(r"(?:GO[:_]\d+[,;|\s]*)+", re.IGNORECASE)


def table_annotations(path: FilePath, encoding: str | None) -> Iterator[Annotation]:
    """Of two columns, with a header or without; or of more, under a header that names them."""
    table = read_table(
        path, ["node", "gene", "geneid", "term", "goid", "goterm"], header=False, encoding=encoding
    )
    rows = table.to_numpy().tolist()
    names = [key(cell).removesuffix("s") for cell in rows[0]]
    places = columns_of(names, _ROLES, path)
    node, term = places.get("node"), places.get("term")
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
