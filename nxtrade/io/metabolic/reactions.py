"""Reactions from SBML models, KEGG's pathway maps (KGML) or a table."""

import math
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import pandas as pd

from nxtrade.errors import InputError, LimitError, import_extra
from nxtrade.io.text.columns import find_columns, key
from nxtrade.io.text.files import FilePath, read_stream, read_text, reading
from nxtrade.io.text.tables import read_table

MAX_DEPTH = 1000  # libsbml recurses, and ends the process when its stack runs out

# Before the fbc package, COBRA models kept a reaction's genes in its notes.
_GENES_IN_NOTES = re.compile(r"GENE[_ ]ASSOCIATION:([^<]*)", re.IGNORECASE)
# Made-up genes, for reactions that need no enzyme or whose enzyme nobody knows.
_PLACEHOLDER = re.compile(
    r"(?i)(\w+_)?s0001|(spontaneous|spont|orphan|unknown|unassigned|diffusion|non_?enzymatic"
    r"|gap_?fill(ing|ed)?|no_?gene|none|null|n/a)([_-]?gene)?([_-]?[0-9]+)?|[-?]+"
)
_ESCAPED = re.compile(r"__(3[2-9]|[4-9][0-9]|1[01][0-9]|12[0-6])__")  # COBRA writes - as __45__
# The text is decoded already, so libsbml must not see the encoding that the file declared.
_DECLARATION = re.compile(r"^<\?xml[^>]*>")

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
# Commas separate names, except for those of 1,3-bisphosphoglycerate or N,N-dimethylglycine.
_LOCANT = r"(?:\d\d?[RSEZ]?|[NO]\d?|alpha|beta|cis|trans)'?"
_BETWEEN_COMMAS = re.compile(rf"(?:\b{_LOCANT}(?:,{_LOCANT}){{1,9}}\)?-|[^,])+")
_KEGG_LIST = re.compile(r"(?:(?:\w+:)?[CDG]\d{5}\s*)+")
_PRINTED_LIST = re.compile(r"""[(\[](?:['"].*['"],?)?[)\]]""")
_COEFFICIENT = re.compile(r"^\d+(?:\.\d+)?\s+")


class Reaction(NamedTuple):
    """One enzyme's part in one reaction: a row of the table that `read_reactions` gives."""

    enzyme: str | None
    reaction: str | None
    substrates: tuple[str, ...]
    products: tuple[str, ...]
    reversible: bool


def read_reactions(*paths: FilePath, encoding: str | None = None) -> pd.DataFrame:
    """Read SBML models, KEGG maps (KGML) or tables of substrates and products, gzipped or not.

    The content tells the format. A table has the columns substrates and products, one of enzyme,
    gene, ko, ec or reaction, and optionally reversible. Its compounds are separated by semicolons,
    bars or " + ", and by commas if most of its lists use those. The comma of
    "1,3-bisphosphoglycerate" stays. Names match exactly, so CO is not Co. Without the column
    reversible, every reaction runs one way.

    In SBML, the enzymes are the genes of a reaction's rule, from fbc or the notes. Placeholders
    such as s0001, orphan and unknown are left out. In a model without genes, the enzymes are the
    modifiers, or else the reactions. The direction comes from the flux bounds (those of fbc 1 or 2,
    or of the kinetic law), or else from the attribute reversible.

    In KGML, the enzymes are the organism's genes, or the KO or EC numbers of a reference map. The
    direction is the reaction's type.

    Args:
        paths: The files.
        encoding: That of the text, such as "cp1251". By default UTF-8, UTF-16 or cp1252.

    Returns:
        A row for each enzyme and reaction: enzyme, reaction, substrates, products and reversible.
        The enzyme is missing where the file names none.

    See Also:
        `nxtrade.studies.metabolism.enzyme_network` links the enzymes of these reactions.

    Examples:
        >>> path = getfixture("tmp_path") / "reactions.csv"
        >>> _ = path.write_text("enzyme,substrates,products\\nHXK1,glucose,G6P\\n")
        >>> read_reactions(path)["enzyme"].tolist()
        ['HXK1']
    """
    if not paths:
        raise InputError("Name at least one file of reactions.")
    rows: list[Reaction] = []
    for path in paths:
        read = _from_xml if _is_xml(path) else _from_table
        if not (found := list(read(path, encoding))):
            raise InputError(f"{path} has no reactions. Use a metabolic model, map or table.")
        rows += found
    return pd.DataFrame(dict.fromkeys(rows).keys(), columns=Reaction._fields)


def _is_xml(path: FilePath) -> bool:
    with read_stream(path) as stream:
        # Past the byte-order marks of UTF-8 and UTF-16.
        return stream.read(1024).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")


def _from_xml(path: FilePath, encoding: str | None) -> Iterator[Reaction]:
    text = read_text(path, encoding).lstrip()
    with reading(path, "XML"):
        root = ElementTree.fromstring(text)
    kind = root.tag.rpartition("}")[2]
    if kind not in ("sbml", "pathway"):
        raise InputError(f"{path} starts with <{kind}>. Use SBML (<sbml>) or KGML (<pathway>).")
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise LimitError(f"{path} nests over {MAX_DEPTH:,} elements deep, the limit. Flatten it.")
    return _from_sbml(text, path) if kind == "sbml" else _from_kgml(root)


def _from_sbml(text: str, where: object) -> Iterator[Reaction]:
    """A row for each reaction and each of its genes, or else each of its modifiers."""
    libsbml = import_extra("libsbml", extra="sbml")
    document = libsbml.readSBMLFromString(_DECLARATION.sub("", text))
    model = document.getModel()
    if model is None:
        cause = document.getError(0).getShortMessage() if document.getNumErrors() else "It is empty"
        raise InputError(f"{where} holds no SBML model ({cause}). Check it with a validator.")
    if (fbc := model.getPlugin("fbc")) is not None and fbc.getPackageVersion() == 1:
        conversion = libsbml.ConversionProperties()
        conversion.addOption("convert fbc v1 to fbc v2", True)
        document.convert(conversion)
        model = document.getModel()
    reactions = list(model.getListOfReactions())
    enzymes = [_genes(reaction, model) for reaction in reactions]
    if not any(enzymes):
        enzymes = [_species(reaction.getListOfModifiers()) for reaction in reactions]
    if not any(enzymes):
        enzymes = [(reaction.getId(),) for reaction in reactions]
    for reaction, own in zip(reactions, enzymes, strict=True):
        sides = _species(reaction.getListOfReactants()), _species(reaction.getListOfProducts())
        lower, upper = _flux_bounds(reaction, model)
        if lower < 0 and upper <= 0:
            sides = sides[1], sides[0]
        reversible = reaction.getReversible() if lower == upper else lower < 0 < upper
        real = [gene for gene in map(_gene_name, own) if not _PLACEHOLDER.fullmatch(gene)]
        for enzyme in real or (None,):
            yield Reaction(enzyme, reaction.getId(), *sides, reversible)


def _gene_name(identifier: str) -> str:
    """A gene's name, without the prefix and the escapes that make it an SBML identifier."""
    name = identifier.removeprefix("G_").replace("__SBML_DOT__", ".")
    return _ESCAPED.sub(lambda code: chr(int(code[1])), name)


def _species(references: Any) -> tuple[str, ...]:
    return tuple(reference.getSpecies() for reference in references)


def _genes(reaction: Any, model: Any) -> tuple[str, ...]:
    """Subunits and isozymes alike: every gene that the reaction's rule names."""
    fbc = reaction.getPlugin("fbc")
    if fbc is None or not fbc.isSetGeneProductAssociation():
        rule = " ".join(_GENES_IN_NOTES.findall(reaction.getNotesString()))
        words = re.findall(r"[^\s()]+", rule)
        return tuple(word for word in words if word.lower() not in ("and", "or"))
    genes = []
    for part in fbc.getGeneProductAssociation().getListOfAllElements():
        if part.getElementName() == "geneProductRef":
            product = model.getPlugin("fbc").getGeneProduct(part.getGeneProduct())
            genes.append((product and product.getLabel()) or part.getGeneProduct())
    return tuple(genes)


def _flux_bounds(reaction: Any, model: Any) -> tuple[float, float]:
    """The bounds that say which way a reaction runs. `reversible` stands in for a missing one."""
    lower = upper = None
    if (fbc := reaction.getPlugin("fbc")) is not None:
        lower, upper = map(model.getParameter, (fbc.getLowerFluxBound(), fbc.getUpperFluxBound()))
    if lower is None and upper is None and (law := reaction.getKineticLaw()) is not None:
        lower, upper = map(law.getParameter, ("LOWER_BOUND", "UPPER_BOUND"))  # as before fbc
    least = -math.inf if reaction.getReversible() else 0
    return _value(lower, least), _value(upper, math.inf)


def _value(parameter: Any, default: float) -> float:
    return parameter.getValue() if parameter is not None and parameter.isSetValue() else default


def _from_kgml(pathway: Element) -> Iterator[Reaction]:
    """A row for each of a map's reactions and each gene, KO or EC number drawn on it."""
    # An organism's map also draws the orthologs that the organism lacks.
    has_genes = pathway.find("entry[@type='gene']") is not None
    kinds = {"gene"} if has_genes else {"ortholog", "enzyme"}
    entries = [entry for entry in pathway.findall("entry") if entry.get("type") in kinds]
    by_id = {entry.get("id"): entry for entry in entries if "id" in entry.attrib}
    for reaction in pathway.findall("reaction"):
        substrates, products = (
            tuple(name for compound in reaction.findall(side) for name in _names(compound))
            for side in ("substrate", "product")
        )
        reversible = reaction.get("type") == "reversible"
        own = by_id.get(reaction.get("id"))
        for name in _names(reaction):
            # Before KGML 0.7.1 a reaction had no id, and its entries named it instead.
            drawn = (
                [own] if own is not None else [e for e in entries if name in _names(e, "reaction")]
            )
            enzymes = [enzyme for entry in drawn for enzyme in _names(entry)]
            for enzyme in enzymes or (None,):
                yield Reaction(enzyme, name, substrates, products, reversible)


def _names(element: Element, attribute: str = "name") -> list[str]:
    """Without KEGG's prefixes, "hsa:226" is the NCBI gene 226 that annotation files know."""
    return [name.rpartition(":")[2] for name in element.get(attribute, "").split()]


def _from_table(path: FilePath, encoding: str | None) -> Iterator[Reaction]:
    """A reaction for each row. Without a column of reactions, it is named after its enzyme."""
    table = read_table(path, _ROLES["substrate"].split("|"), encoding=encoding)
    positions = find_columns(list(table.columns), _ROLES, where=str(path))
    enzyme = "enzyme" if "enzyme" in positions else "reaction"
    if not positions.keys() >= {enzyme, *_SIDES}:
        raise InputError(
            f"{path} needs the columns substrates and products, and one of enzyme, gene, ko, ec "
            "or reaction."
        )
    table = table.iloc[:, list(positions.values())].set_axis(list(positions), axis=1)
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
