"""The five kinds of plugin. These are protocols: a plugin inherits from nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias, runtime_checkable

import numpy as np

from nxtrade.network import Array as Array
from nxtrade.network import Groups as Groups
from nxtrade.network import Network as Network

Rng: TypeAlias = np.random.Generator
Moment: TypeAlias = Literal["arc", "mutual", "weight", "weight_cbrt"]


@dataclass(frozen=True)
class Score:
    """How well a model fits.

    Attributes:
        log_likelihood: The natural logarithm of the network's probability.
        n_parameters: One for each constraint.
        max_error: The largest miss of a constraint: absolute in degrees, relative in strengths.
        details: Anything else that the model reports, by name.
        continuous: Whether the likelihood is a density, which depends on the weights' unit.
        rounded_log_likelihood: For a density, the log-likelihood if its weights were rounded to
            whole numbers from 1 up. It can then be ranked beside a model of whole numbers.
    """

    log_likelihood: float
    n_parameters: int
    max_error: float
    details: Mapping[str, Any] = field(default_factory=dict)
    continuous: bool = False
    rounded_log_likelihood: float | None = None


@runtime_checkable
class Sampler(Protocol):
    """A fitted model that draws networks. It keeps no state between draws."""

    def draw(self, rng: Rng, /) -> Network:
        """One network, with the nodes in their fitted order. The core puts the labels back."""


@runtime_checkable
class PairLaw(Sampler, Protocol):
    """A fitted model whose pairs of nodes are independent."""

    def classes(self) -> Array:
        """Each node's class, numbered from 0 without gaps. Nodes of a class are exchangeable."""

    def mean(self, of: Moment, rows: slice, /) -> Array:
        """Means for a pair of distinct nodes, from the classes in `rows` to every class.

        "arc" is the probability of an arc and "mutual" that of both arcs. Weighted models also
        give the mean "weight", and "weight_cbrt", the mean of its cube root. The entry from a
        class of one node to itself is never used.
        """

    def score(self) -> Score:
        """The quality of the fit."""


@runtime_checkable
class WeightLaw(PairLaw, Protocol):
    """A weighted `PairLaw` that can test single links."""

    def tails(self, sources: Array, targets: Array, weights: Array, /) -> tuple[Array, Array]:
        """The chances of at most and of at least each positive weight, between these nodes."""


@runtime_checkable
class TwoPartLaw(Protocol):
    """A `WeightLaw` that puts weights on a binary law's links. Its `tails` are given the link."""

    @property
    def links(self) -> PairLaw:
        """The binary law, whose classes may be far fewer."""

    def link_mean(self, sources: Array, targets: Array, /) -> Array:
        """The mean weight between these nodes, if they are linked."""


@runtime_checkable
class PartlyObserved(PairLaw, Protocol):
    """A `PairLaw` that leaves out more pairs than the network's `groups` do, and links none."""

    def unobserved(self) -> Array:
        """An n × n table that is True for those pairs."""


@runtime_checkable
class Reversible(Protocol):
    """A fitted model with a chain that keeps its constraints exactly, for tests given them.

    A weighted model whose `step` keeps the links may also have `step_links`, a step of the links
    alone, for statistics that read no weights. A model may also have `doubt`: None, or a sentence
    on why tests by `step` would not hold their level on its network. They then give no verdict.
    """

    def step(self, network: Network, rng: Rng, /) -> Network:
        """A network with the constraints of `network`, and far enough from it to be a sample.

        Under the model, going there must be as likely as coming back.
        """


class NullModel(Protocol):
    """A family of random graphs that keep something of a given one."""

    def fit(self, network: Network, /, *args: Any, **given: Any) -> Sampler:
        """Fit to `network`, or raise `ConvergenceError`. `given` are the user's keywords."""


class Statistic(Protocol):
    """Numbers about a network. It may also have `expected(pairs: Expectation) -> Array`.

    If its labels depend on the network, it has `labels(network)`, and its entry has `labels=()`. A
    sample's values are then matched to the network's by label. The options of its entry arrive as
    keywords of all three methods.
    """

    def observed(self, network: Network, /) -> Array:
        """One value for each node, or for each of its entry's labels. NaN where undefined."""


class GraphletCounter(Protocol):
    """A way to count orbits.

    It may declare `families`, a collection of `catalogue.Family`; by default it has the node orbits
    of up to four nodes. `count` gets the keyword `mutual=True` or `edges=True` where the family has
    it; with `edges` a row is a link, as in `count_orbits`. It may also have `totals`, with the
    arguments of `count`, which gives the number of each graphlet without a table.
    """

    def count(self, network: Network, size: int, /) -> Array:
        """An int64 table of nodes by the orbits of graphlets with up to `size` nodes."""


class Distance(Protocol):
    """A distance in two steps, so that N networks cost N signatures.

    It may also have `compare_all(signatures)`, which gives all pairs at once in the order of
    scipy's `pdist`, and `features`, the names of the entries of a signature that is a flat vector.
    The options of its entry arrive as keywords of `signature`, or of `compare` if that names them.
    """

    def signature(self, network: Network, /) -> Any:
        """All that `compare` needs to know of one network."""

    def compare(self, first: Any, second: Any, /) -> float:
        """The distance between two signatures."""


class GraphGenerator(Protocol):
    """A family of directed random graphs of a given size."""

    def generate(self, n: int, m: int, rng: Rng, /) -> Network:
        """A network of exactly `n` nodes and `m` arcs, or an `InputError` that gives the range."""
