"""SBML models, through python-libsbml."""

import math
import re
from collections.abc import Iterator
from typing import Any

from nxtrade.errors import InputError, import_extra
from nxtrade.io.metabolic import Reaction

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


def sbml_reactions(text: str, where: object) -> Iterator[Reaction]:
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
