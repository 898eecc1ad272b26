"""The sums over pairs and triangles from which local statistics are made."""

from typing import NamedTuple, Protocol

from nxtrade.kit.contracts import Array, Groups, Moment


class Products(NamedTuple):
    """For each node i, a sum over the other nodes j."""

    out_out: Array  # a_ij a_ij
    in_in: Array  # a_ji a_ji
    out_in: Array  # a_ij a_ji


class Triangles(NamedTuple):
    """For each node i, a sum over ordered pairs j, k of other nodes."""

    inward: Array  # x_ji x_ki x_jk
    outward: Array  # x_ij x_ik x_jk
    cyclic: Array  # x_ij x_jk x_ki
    middle: Array  # x_ij x_kj x_ki


class Sums(Protocol):
    """Sums over distinct nodes, of a network's entries x or of a model's means for them.

    `values` has a number for each node. `out_sum` and `in_sum` also take a column for each of
    several sums.

    Attributes:
        directed: Whether links have a direction.
        total_weight: The observed network's total weight, for a model too.
        groups: The network's `groups`, which say which pairs are closed.
    """

    directed: bool
    total_weight: float
    groups: Groups | None

    def out_sum(self, of: Moment = "arc", values: Array | None = None) -> Array:
        """Σ_j x_ij values_j for each node i. Without `values`, the row sums."""

    def in_sum(self, of: Moment = "arc", values: Array | None = None) -> Array:
        """Σ_j x_ji values_j for each node i. Without `values`, the column sums."""

    def products(self, values: Array | None = None) -> Products:
        """The terms that a product of two degrees counts for a single neighbour j, by values_j."""

    def triangles(self, of: Moment = "arc") -> Triangles:
        """The four kinds of triangle at each node. They are equal in an undirected network."""
