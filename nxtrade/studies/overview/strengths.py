"""What the sizes of nodes explain of weighted statistics."""

from nxtrade.errors import LimitError
from nxtrade.studies.overview.degrees import Trends, statistics_for, trends_of
from nxtrade.studies.overview.subject import Subject

MOST_NODES = 2000  # expected weights need a table of all pairs


def applies(subject: Subject) -> bool:
    return subject.network.weighted and subject.testable


def study(subject: Subject) -> Trends:
    if subject.network.n_nodes > MOST_NODES:
        raise LimitError(
            f"The report does this for at most {MOST_NODES:,} nodes. For more, use nxtrade compare."
        )
    return trends_of(subject, subject.weighted_ensemble, statistics_for(subject, weighted=True))
