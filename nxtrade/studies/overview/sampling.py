"""How many random networks a report draws, and which departures it then calls real."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import pandas as pd

from nxtrade._utils.significance import LEVEL, samples_needed
from nxtrade.errors import LimitError, UnsupportedError
from nxtrade.network import Network
from nxtrade.nulls.ensemble import Ensemble
from nxtrade.nulls.statistics import FoundStatistic
from nxtrade.studies.null_study.left_out import warn_of
from nxtrade.studies.null_study.trends import compare_surviving, has_formula
from nxtrade.studies.overview.subject import Subject

# Work is reckoned from a network's size and never timed, so that a report is the same on every
# machine. Its unit is about a microsecond of one core.
Work: TypeAlias = Callable[[Network], float]
_OF_ANY_SAMPLE = 300
_FOR_Q, _FOR_P, _AT_MOST = 25e6, 3e6, 40e6
_FEWEST, _MOST_FOR_P = samples_needed(1), 500


def of_sums(network: Network) -> float:
    """The work of ANND and clustering, which are quicker on dense networks."""
    return 0.35 * min(network.n_links + network.n_nodes, network.n_nodes**2 / 40)


def of_triads(network: Network) -> float:
    """The work of a census of triads."""
    return 0.35 * (network.n_links + network.n_nodes)


def of_graphlets(network: Network) -> float:
    """The work of counting all orbits."""
    return 2.3 * (network.n_links + network.n_nodes)


def _of_unknown(network: Network) -> float:
    """A statistic without a formula is most likely a plain function of a networkx graph."""
    return 1000 + 20 * (network.n_links + network.n_nodes)


def samples_for(network: Network, n_tests: Sequence[int], work: Work) -> int:
    """Enough for q in the largest family of tests that can be afforded, or else enough for p.

    Examples:
        >>> import networkx as nx
        >>> samples_for(Network.from_graph(nx.path_graph(200)), [200], of_sums)
        8000
    """
    each = _OF_ANY_SAMPLE + work(network)
    if _FEWEST * each > _AT_MOST:
        raise LimitError(
            f"Sampling a network of {network.n_links:,} links would take long. "
            "To do it all the same, pass --samples N (samples= in Python)."
        )
    for_p = max(_FEWEST, min(_MOST_FOR_P, int(_FOR_P / each) // 10 * 10))
    return max([for_p, *(n for n in map(samples_needed, n_tests) if n * each <= _FOR_Q)])


def significance(
    subject: Subject,
    ensemble: Ensemble,
    statistics: Sequence[FoundStatistic],
    work: Work,
    for_q: bool = True,
) -> pd.DataFrame:
    """The table of `compare`, and for each value whether it `departs`, at q < 0.05.

    `samples` is the number drawn, and `needed` the number that lets a lone value depart. A value
    is `outside` if it lies beyond all the samples.
    """
    network, failures, tables = ensemble.network, dict[str, str](), []
    for exact in True, False:
        if group := [found for found in statistics if has_formula(found) == exact]:
            n_tests = [len(found.labels_on(network)) for found in group if for_q]
            try:
                n = subject.samples or samples_for(network, n_tests, work if exact else _of_unknown)
            except LimitError as error:
                if exact:
                    raise
                failures |= {found.entry.name: str(error) for found in group}
                continue
            compared = compare_surviving(network, ensemble, group, n, subject.seed, failures)
            tables += [table.assign(samples=n) for table in compared]
    warn_of("statistic", failures)
    if not tables:
        raise UnsupportedError("No statistic is left to test.")
    table = pd.concat(tables)
    table.attrs = {}
    tested = table.groupby("statistic")["p"].transform("count")
    return table.assign(
        needed=tested * samples_needed(1),
        departs=table["q"] < LEVEL,
        outside=table["p"] * (1 + table["samples"]) < 2 + 1e-9,
    )
