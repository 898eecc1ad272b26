"""A table of enzymes with their substrates and products."""

import re
from collections.abc import Collection, Iterator

from nxtrade.errors import InputError
from nxtrade.io.metabolic import Reaction, columns_of
from nxtrade.io.text.columns import key
from nxtrade.io.text.files import FilePath
from nxtrade.io.text.tables import read_table

_ROLES = {
    "enzyme": "enzyme|enzymes gene|genes ko|kos ec|ecs ecnumber|ecnumbers",
    "reaction": "reaction|reactions",
    "substrate": "substrate|substrates|reactant|reactants",
    "product": "product|products",
    "reversible": "reversible|reversibility",
}
_SIDES = "substrate", "product"
_REVERSIBLE = dict.fromkeys(["true", "yes", "y", "1", "reversible"], True)
_REVERSIBLE |= dict.fromkeys(["false", "no", "n", "0", "irreversible", ""], False)
_MARK = re.compile(r"[;|\n]|\s\+\s")
# Names part at commas, but not at those of 1,3-bisphosphoglycerate or N,N-dimethylglycine.
_LOCANT = r"(?:\d\d?[RSEZ]?|[NO]\d?|alpha|beta|cis|trans)'?"
_BETWEEN_COMMAS = re.compile(rf"(?:\b{_LOCANT}(?:,{_LOCANT}){{1,9}}\)?-|[^,])+")
_KEGG_LIST = re.compile(r"(?:(?:\w+:)?[CDG]\d{5}\s*)+")
_PRINTED_LIST = re.compile(r"""[(\[](?:['"].*['"],?)?[)\]]""")
_COEFFICIENT = re.compile(r"^\d+(?:\.\d+)?\s+")


def table_reactions(path: FilePath, encoding: str | None) -> Iterator[Reaction]:
    """A reaction for each row. Without a column of reactions, it is named after its enzyme."""
    table = read_table(path, _ROLES["substrate"].split("|"), encoding=encoding)
    places = columns_of(list(table.columns), _ROLES, path)
    enzyme = "enzyme" if "enzyme" in places else "reaction"
    if not places.keys() >= {enzyme, *_SIDES}:
        raise InputError(
            f"{path} needs the columns substrates and products, and one of enzyme, gene, ko, ec "
            "or reaction."
        )
    table = table.iloc[:, list(places.values())].set_axis(list(places), axis=1)
    at_commas = _lists_by_commas(table[list(_SIDES)].to_numpy().ravel())
    for line, row in table.to_dict("index").items():
        if key(row["substrate"]) in ("substrate", "substrates"):  # the header of a joined file
            continue
        reversible = _REVERSIBLE.get(row.get("reversible", "").lower().removesuffix(".0"))
        if reversible is None:
            raise InputError(
                f"{path}, line {line}: reversible is true or false, not {row['reversible']!r}."
            )
        substrates, products = (_compounds(row[side], at_commas) for side in _SIDES)
        if substrates or products:
            name = row[enzyme] or None
            yield Reaction(name, row.get("reaction") or name, substrates, products, reversible)


def _lists_by_commas(cells: Collection[str]) -> bool:
    """Where most lists have another mark, a comma is part of a name."""
    unmarked = [cell for cell in cells if not _MARK.search(cell)]
    by_commas = sum(len(_BETWEEN_COMMAS.findall(cell)) > 1 for cell in unmarked)
    return by_commas > len(cells) - len(unmarked)


def _compounds(cell: str, at_commas: bool) -> tuple[str, ...]:
    if _PRINTED_LIST.fullmatch(cell):  # as pandas saves the table of `read_reactions`
        names = [name for _, name in re.findall(r"""(['"])(.*?)\1""", cell)]
    elif _KEGG_LIST.fullmatch(cell):
        names = cell.split()
    else:
        names = _MARK.split(cell)
        if at_commas:
            names = [name for part in names for name in _BETWEEN_COMMAS.findall(part)]
    return tuple(_COEFFICIENT.sub("", name) for name in map(str.strip, names) if name)
