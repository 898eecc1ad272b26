"""What is too large to count with five nodes."""

from nxtrade.errors import LimitError
from nxtrade.kit import Network

# A node has at most (largest degree)⁴ placements of a graphlet, and they must fit in 63 bits.
MOST_NEIGHBOURS = 55_108
MOST_TRIANGLES = 300_000_000  # at 12 bytes each
MOST_STEPS = 10**12

_CURE = "Use size=4, or a part of the network."


def check_degrees(network: Network) -> None:
    most = network.out_degrees.max(initial=0)
    if most > MOST_NEIGHBOURS:
        raise LimitError(
            f"A node has {most:,} neighbours. Beyond {MOST_NEIGHBOURS:,}, counts of five-node "
            f"graphlets may not fit in 64 bits. {_CURE}"
        )


def check_work(n_steps: float, n_triangles: float = 0) -> None:
    if n_steps > MOST_STEPS:
        raise LimitError(
            f"Counting this network's five-node graphlets would take over {MOST_STEPS:,} steps. "
            f"{_CURE}"
        )
    if n_triangles > MOST_TRIANGLES:
        raise LimitError(
            f"This network has over {MOST_TRIANGLES:,} triangles, too many to keep in memory for "
            f"counting five-node graphlets. {_CURE}"
        )
