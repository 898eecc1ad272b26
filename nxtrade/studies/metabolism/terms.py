"""Preparing annotations for a test: transferring, lifting, shuffling and tabulating them."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import islice

import networkx as nx
import numpy as np
import pandas as pd

from nxtrade._utils.seeds import Seed, as_rng
from nxtrade.errors import InputError, caution, with_cautions
from nxtrade.network import label_index

COLUMNS = ["node", "term", "name", "branch"]


def annotate_by_reaction(
    reactions: pd.DataFrame,
    reference: pd.DataFrame,
    annotations: pd.DataFrame,
    nodes: str = "enzyme",
) -> pd.DataFrame:
    """Give each enzyme the terms of the reference enzymes that catalyse the same reactions.

    This takes ec2go's terms to an organism's genes, with KEGG's map of EC numbers as the
    reference. An EC number also has the terms of its classes: 1.1.1.1 those of 1.1.1, 1.1 and 1.
    An incomplete one such as 2.1.1.- has only those, since it stands for many different enzymes.

    Args:
        reactions: The organism's reactions.
        reference: Reactions under the same names, with the enzymes that `annotations` knows.
        annotations: The terms of those enzymes.
        nodes: The column of `reactions` to annotate, as in `enzyme_network`.

    Returns:
        A table of annotations, with the columns node, term, name and branch.

    See Also:
        `read_annotations` and `read_reactions`.

    Examples:
        >>> genes = pd.DataFrame({"enzyme": ["HXK1"], "reaction": ["R00299"]})
        >>> numbers = pd.DataFrame({"enzyme": ["2.7.1.1"], "reaction": ["R00299"]})
        >>> ec2go = pd.DataFrame({"node": ["2", "3"], "term": ["transferase", "hydrolase"]})
        >>> annotate_by_reaction(genes, numbers, ec2go)[["node", "term"]]
           node         term
        0  HXK1  transferase
    """
    own = require(reactions, list(dict.fromkeys([nodes, "reaction"])), "reactions")
    known = require(reference, ["enzyme", "reaction"], "reactions")
    terms = _with_bare_classes(standard_annotations(annotations).rename(columns={"node": "enzyme"}))
    known = known.assign(enzyme=known["enzyme"].map(_with_classes)).explode("enzyme")
    require_overlap(own["reaction"], known["reaction"], "the reactions", "the reference's")
    require_overlap(known["enzyme"], terms["enzyme"], "the reference's enzymes", "the annotated")
    carried = pd.DataFrame({"node": own[nodes], "reaction": own["reaction"]}).dropna()
    return standard_annotations(carried.merge(known).merge(terms))


def _with_classes(enzyme: str) -> list[str]:
    parts = str(enzyme).split(".")
    if len(parts) != 4 or not parts[0].isdigit():
        return [enzyme]
    return [".".join(parts[:depth]) for depth in (1, 2, 3, 4) if "-" not in parts[:depth]]


def _with_bare_classes(terms: pd.DataFrame) -> pd.DataFrame:
    """Where no class is spelt 1.1, take 1.1.-.- for it, unless that has several terms."""
    names = terms["enzyme"].astype(str)
    if names.str.fullmatch(r"\d+\.\d+").any():
        return terms
    is_class = names.str.fullmatch(r"[\d.]+(\.-)+") & ~names.duplicated(keep=False)
    return terms.assign(enzyme=terms["enzyme"].mask(is_class, names.str.rstrip(".-")))


@with_cautions
def lift(annotations: pd.DataFrame, ontology: nx.DiGraph, level: int = 5) -> pd.DataFrame:
    """Replace each term by its ancestors at one level of the ontology.

    A root is at level 0, and a term's level is its shortest path to one. Terms with no ancestor at
    `level`, themselves included, are dropped. So are those that the ontology lacks or does not
    connect to a root, with a warning.

    Returns:
        A table of annotations, with the columns node, term, name and branch.

    See Also:
        `read_ontology`.

    Examples:
        >>> ontology = nx.DiGraph([("hexokinase", "kinase"), ("kinase", "activity")])
        >>> annotations = pd.DataFrame({"node": ["HK1"], "term": ["hexokinase"]})
        >>> lift(annotations, ontology, level=1)["term"].tolist()
        ['kinase']
    """
    table = standard_annotations(annotations)
    if not isinstance(ontology, nx.DiGraph):
        raise InputError("The ontology must be a DiGraph from child to parent; see read_ontology.")
    data = ontology.nodes
    roots = [
        term for term, parents in ontology.out_degree if not (parents or data[term].get("stub"))
    ]
    layers = list(nx.bfs_layers(ontology.reverse(copy=False), roots))
    if level not in range(len(layers)):
        raise InputError(f"The ontology has levels 0 to {len(layers) - 1}, not {level!r}.")
    placed, wanted = set().union(*layers), set(layers[level])
    current = {old: term for term in ontology for old in data[term].get("alt_id", ())}
    terms = table["term"].map(lambda term: current.get(term, term))

    require_overlap(terms, placed, "the annotations' terms", "the ontology's")
    if lost := set(terms) - placed:
        caution(
            f"{len(lost):,} of {terms.nunique():,} terms have no level in this ontology and are "
            "left out. A slim or an old release lacks terms; the current go-basic.obo has them."
        )

    @cache
    def lifted(term: str) -> list[str]:
        return [] if term in lost else sorted(wanted & {term, *nx.descendants(ontology, term)})

    table = table.assign(term=terms.map(lifted)).explode("term").dropna(subset="term")
    table["name"] = [data[term].get("name") for term in table["term"]]
    table["branch"] = [data[term].get("namespace") for term in table["term"]]
    return standard_annotations(table)


def shuffled(
    annotations: pd.DataFrame, nodes: Iterable[Hashable], seed: Seed = None
) -> pd.DataFrame:
    """The annotations of `nodes`, with each annotated node's whole set handed to a random other.

    This is a control: a study of these annotations should find next to nothing.

    Returns:
        A table of annotations, with the columns node, term, name and branch.

    See Also:
        `enrichment` and `orthologous_functions`.

    Examples:
        >>> annotations = pd.DataFrame({"node": [*"aabc"], "term": [1, 2, 3, 4]})
        >>> shuffled(annotations, "abc", seed=0)["node"].tolist()
        ['c', 'c', 'a', 'b']
    """
    table = annotations_of(annotations, label_index(nodes))
    positions, annotated = pd.factorize(table["node"])
    return table.assign(node=annotated[as_rng(seed).permutation(len(annotated))[positions]])


def standard_annotations(annotations: pd.DataFrame) -> pd.DataFrame:
    """Annotations with all four columns and no repeats. Terms without a branch share one."""
    require(annotations, COLUMNS[:2], "annotations")
    table = annotations.reindex(columns=COLUMNS).dropna(subset=COLUMNS[:2])
    for column, otherwise in ("name", table["term"]), ("branch", "all"):
        table[column] = np.where(table[column].isna(), otherwise, table[column].to_numpy(object))
    return table.drop_duplicates(COLUMNS[:2], ignore_index=True)


def memberships(annotations: pd.DataFrame, nodes: pd.Index) -> dict[str, pd.DataFrame]:
    """For each branch, who has which term: the positions of its annotated nodes, by terms."""
    table = annotations_of(annotations, nodes)
    position = {node: number for number, node in enumerate(nodes)}
    matrices = {}
    for branch, rows in table.groupby("branch"):
        row, annotated = pd.factorize(np.array([position[node] for node in rows["node"]]))
        column, terms = pd.factorize(rows["term"])
        matrix = np.zeros((len(annotated), len(terms)), bool)
        matrix[row, column] = True
        matrices[branch] = pd.DataFrame(matrix, annotated, terms).sort_index()
    return matrices


def term_names(*annotations: pd.DataFrame) -> dict[Hashable, str]:
    """Each term's name."""
    table = pd.concat(map(standard_annotations, annotations))
    return dict(zip(table["term"], table["name"], strict=True))


def annotations_of(annotations: pd.DataFrame, nodes: pd.Index) -> pd.DataFrame:
    table = standard_annotations(annotations)
    require_overlap(nodes, table["node"], "the nodes", "the annotated")
    return table[table["node"].isin(set(nodes))].reset_index(drop=True)


def require(table: pd.DataFrame, columns: Sequence[str], what: str) -> pd.DataFrame:
    """These columns of a table of `what`, in the rows where the first is filled."""
    if not isinstance(table, pd.DataFrame) or not set(columns) <= set(table.columns):
        raise InputError(
            f"The {what} must be a table with the columns {', '.join(columns)}; see read_{what}."
        )
    return table.loc[table[columns[0]].notna(), list(columns)]


def require_overlap(
    first: Iterable[Hashable], second: Iterable[Hashable], what: str, other: str
) -> None:
    """Refuse two lists of names with none in common, and show how each is spelt."""
    ours, theirs = dict.fromkeys(first), dict.fromkeys(second)
    if ours.keys().isdisjoint(theirs):
        raise InputError(
            f"None of {what}, such as {list(islice(ours, 3))}, is among {other}, such as "
            f"{list(islice(theirs, 3))}. Use the same kind of name in both."
        )
