"""The five kinds of plugin, and the optional abilities of each.

All are structural protocols: a plugin has the members, and inherits from nothing. `implements` is
the one place that tells whether it has an ability.
"""

import math
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    Protocol,
    TypeAlias,
    TypeGuard,
    TypeVar,
    runtime_checkable,
)

import numpy as np

from nxtrade.errors import PluginError
from nxtrade.network import Array as Array
from nxtrade.network import Groups as Groups
from nxtrade.network import Network as Network
from nxtrade.network import Types as Types

if TYPE_CHECKING:
    from nxtrade.catalogue import Family
    from nxtrade.kit.expectation import Expectation

P = TypeVar("P")

Rng: TypeAlias = np.random.Generator
Moment: TypeAlias = Literal["arc", "mutual", "weight", "weight_cbrt"]


def implements(plugin: object, protocol: Callable[..., P]) -> TypeGuard[P]:
    """Whether a method, or a fitted model, has every member of a protocol.

    Unlike `isinstance`, it counts a member that is set to None as absent, so a single fit can
    decline an ability of its class.

    Returns:
        True if it has them all. A type checker then treats `plugin` as that protocol.

    See Also:
        `Entry`: what a method declares without being imported.

    Examples:
        >>> from nxtrade.kit import Formula
        >>> degree = Formula(lambda sums: sums.out_sum())
        >>> implements(degree, HasExpected), implements(degree, HasLabels)
        (True, False)
    """
    for name, is_method in _members(protocol).items():
        member = getattr(plugin, name, None)
        if member is None or (is_method and not callable(member)):
            return False
    return True


@cache
def _members(protocol: Any) -> dict[str, bool]:
    """For each method or property of the protocol, whether it is a method."""
    return {name: callable(getattr(protocol, name)) for name in dir(protocol) if name[0] != "_"}


@dataclass(frozen=True)
class Coefficient:
    """The estimated effect of one covariate.

    Attributes:
        estimate: Infinite under separation, and NaN if the data do not identify it.
        std_error: Its standard error.
        df: The degrees of freedom of the Student's t distribution for its p and its interval.
        columns: Further numbers for `Ensemble.coefficients`, by the name of their column.
    """

    estimate: float
    std_error: float
    df: float = math.inf
    columns: Mapping[str, float] = field(default_factory=dict)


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
        coefficients: A `Coefficient` for each covariate, by name.
        aic_gain: How much the covariates lower the AIC.
        n_blocks: The number of blocks, if the model keeps the links between blocks.
    """

    log_likelihood: float
    n_parameters: int
    max_error: float
    details: Mapping[str, Any] = field(default_factory=dict)
    continuous: bool = False
    rounded_log_likelihood: float | None = None
    coefficients: Mapping[Hashable, Coefficient] = field(default_factory=dict)
    aic_gain: float = 0.0
    n_blocks: int | None = None

    def __post_init__(self) -> None:
        if misplaced := {"coefficients", "aic_gain", "n_blocks"} & set(self.details):
            raise PluginError(f"Give {min(misplaced)} as a field of Score, and not in its details.")


@runtime_checkable
class Sampler(Protocol):
    """A fitted model that draws networks. It keeps no state between draws."""

    def draw(self, rng: Rng, /) -> Network:
        """One network, with the nodes in their fitted order. The core puts the labels back."""


@runtime_checkable
class PairLaw(Sampler, Protocol):
    """A fitted model whose pairs of nodes are independent.

    It gives means and not parameters, because a pair that is certain would need an infinite
    parameter. It gives a block of rows at a time, because a million nodes make about ten thousand
    classes.
    """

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
        """The chances of at most and of at least each positive weight, between these nodes.

        If they would not hold their level on these weights, say why with `errors.caution`. They
        then rank the links, and give no p.
        """


@runtime_checkable
class TwoPartLaw(Protocol):
    """A `WeightLaw` that weights a binary model's links. Its `tails` are conditional on a link."""

    @property
    def links(self) -> PairLaw:
        """The binary model, whose classes may be far fewer."""

    def link_mean(self, sources: Array, targets: Array, /) -> Array:
        """The mean weight between these nodes, if they are linked."""


class HasExpectedStrengths(Protocol):
    """A weighted `PairLaw` that can sum its mean weights without visiting every pair."""

    def expected_strengths(self) -> Array:
        """Each node's expected out-strength and in-strength, as two rows."""


class HasTypicalWeight(Protocol):
    """A `TwoPartLaw` whose `tails` are centred on another weight than the mean."""

    def typical_weight(self, sources: Array, targets: Array, /) -> Array:
        """The weight at the centre of each link's test, such as the median."""


class HasProduct(Protocol):
    """A `PairLaw` with p_ij = min(1, x_i y_j). Its communities are found without a table of p."""

    @property
    def product(self) -> tuple[Array, Array] | None:
        """x and y for each node, or None if this fit has no such form."""


class HasLogWeights(Protocol):
    """A `TwoPartLaw` whose communities come from its links and the residuals of its log weights."""

    def log_weight(self, sources: Array, targets: Array, /) -> tuple[Array, Array]:
        """The mean and the variance of ln w between these nodes, if they are linked."""


@runtime_checkable
class Reversible(Protocol):
    """A fitted model with a Markov chain that keeps its constraints exactly, for MCMC tests."""

    def step(self, network: Network, rng: Rng, /) -> Network:
        """A network with the constraints of `network`, and far enough from it to be a sample.

        Under the model, going there must be as likely as coming back.
        """


class HasLinkStep(Reversible, Protocol):
    """A weighted model whose `step` keeps the links, with a second chain that moves them."""

    def step_links(self, network: Network, rng: Rng, /) -> Network:
        """A step of the links alone, for statistics that read no weights."""


class HasWalk(Protocol):
    """A `step` that is an object, and can make many steps without building its tables anew."""

    def walk(self, network: Network, rng: Rng, connected: bool, /) -> Iterator[Network]:
        """The networks after each step, without end. With `connected`, all are connected."""


class HasDoubt(Protocol):
    """A `Reversible` whose tests would not hold their level on this network. They give no p."""

    @property
    def doubt(self) -> str | None:
        """A sentence that says why, or None if the tests hold."""


class NullModel(Protocol):
    """A family of random graphs that keep something of a given one."""

    def fit(self, network: Network, /, *args: Any, **options: Any) -> Sampler:
        """Fit to `network`, or raise `ConvergenceError`. `options` are the user's keywords."""


class Statistic(Protocol):
    """Numbers about a network. The options of its entry arrive as keywords of all its methods."""

    def observed(self, network: Network, /) -> Array:
        """One value for each node, or for each of its entry's labels. NaN where undefined."""


class HasExpected(Protocol):
    """A `Statistic` with a formula for its expected values."""

    def expected(self, pairs: "Expectation", /) -> Array:
        """The expected values under a fitted model, in the order of `observed`."""


class HasLabels(Protocol):
    """A `Statistic` whose labels depend on the network. Its entry has `labels=()`."""

    def labels(self, network: Network, /) -> Iterable[Hashable]:
        """The label of each value. A sample's values are matched to the network's by label."""


class GraphletCounter(Protocol):
    """A way to count orbits: by default the node orbits of graphlets with up to four nodes."""

    def count(self, network: Network, size: int, /) -> Array:
        """An int64 table of nodes by the orbits of graphlets with up to `size` nodes."""


class HasFamilies(Protocol):
    """A `GraphletCounter` that declares what it counts.

    `count` gets the keyword `mutual=True` or `edges=True` where the family has it. With `edges`,
    a row is a link, as in `count_orbits`.
    """

    @property
    def families(self) -> Collection["Family"]:
        """The families of graphlets that it counts."""


class HasTotals(Protocol):
    """A `GraphletCounter` that can count whole graphlets without a table of orbits."""

    def totals(self, network: Network, size: int, /) -> Array:
        """How often each graphlet occurs. It gets the same keywords as `count`."""


class Distance(Protocol):
    """A distance in two steps, so that N networks cost N signatures.

    The options of its entry arrive as keywords of `signature`, or of `compare` if that names them.
    """

    def signature(self, network: Network, /) -> Any:
        """All that `compare` needs to know of one network."""

    def compare(self, first: Any, second: Any, /) -> float:
        """The distance between two signatures."""


class HasCompareAll(Protocol):
    """A `Distance` that compares all pairs in one call."""

    def compare_all(self, signatures: Sequence[Any], /) -> Array:
        """The distance of each pair, in the order of scipy's `pdist`."""


class HasFeatures(Protocol):
    """A `Distance` whose signature is a flat vector of fixed length."""

    @property
    def features(self) -> Sequence[str]:
        """The name of each entry of the signature."""


class GraphGenerator(Protocol):
    """A family of directed random graphs of a given size."""

    def generate(self, n: int, m: int, rng: Rng, /) -> Network:
        """A network of exactly `n` nodes and `m` arcs, or an `InputError` that gives the range."""
