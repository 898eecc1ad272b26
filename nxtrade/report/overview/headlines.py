"""Which findings make the first screen."""

from collections.abc import Mapping, Sequence

from nxtrade.report.overview.subject import Part
from nxtrade.report.page import MOST_FINDINGS, MOST_WORDS

# By section: what was asked for; what degrees explain, who plays which role and how far apart
# networks lie; and then the rest. Single links and the order of models never come first: the one
# hangs on tiny nodes, and the other is no test.
_FOR_TRADE = (
    *("focus", "degrees", "roles", "changes", "years", "geography", "products"),
    *("resemblance", "data", "motifs"),
)
_FOR_OTHERS = (
    *("focus", "motifs", "nestedness", "projections", "degrees", "roles", "resemblance"),
    *("geography", "data"),
)
_MOST_ON_FOCUS = 2


def first_screen(
    parts: Mapping[str, Sequence[Part]], notices: Sequence[str], trade: bool
) -> dict[str, int]:
    """The findings in the order of their sections, each with the position of its section."""
    placed = [(name, part) for name, own in parts.items() for part in own]
    chosen: dict[str, int] = {}
    words = sum(len(notice.split()) for notice in notices)
    for wanted in _FOR_TRADE if trade else _FOR_OTHERS:
        offered = [
            (finding, position)
            for position, (name, part) in enumerate(placed)
            if name == wanted
            for finding in part.findings
        ]
        for finding, position in offered[:_MOST_ON_FOCUS] if wanted == "focus" else offered:
            if len(chosen) < MOST_FINDINGS and words + len(finding.split()) <= MOST_WORDS:
                chosen[finding] = position
                words += len(finding.split())
    return dict(sorted(chosen.items(), key=lambda each: each[1]))
