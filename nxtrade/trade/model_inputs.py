"""What a null model may be given beside the network: a fitness, covariates, blocks, options."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import nxtrade as nt
from nxtrade._utils.phrases import some
from nxtrade.errors import InputError
from nxtrade.io.attributes.nodes import read_attributes
from nxtrade.network import Network
from nxtrade.trade.loading import Loaded, Loader, files_in


@dataclass(frozen=True)
class ModelInputs:
    """The keywords of `fit`, some of them still in files.

    Attributes:
        fitness: As in `fit`, or the name of one of the `indicators`.
        indicators: Files with a table by country and year.
        covariates: As in `fit`, or a file for `read_covariates`.
        covariate_names: The columns to take from that file.
        blocks: As in `fit`, or a file with a column of nodes and one of their blocks.
        given: The methods' own options.
    """

    fitness: Any = None
    indicators: Sequence[Path] = ()
    covariates: Any = None
    covariate_names: Sequence[str] | None = None
    unobserved: str | None = None
    blocks: Any = None
    given: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.indicators and self.fitness is None:
            raise InputError("Say with --fitness which of the indicators to use.")
        if (self.covariate_names or self.unobserved) and self.covariates is None:
            raise InputError("--covariate and --unobserved need a table: add --covariates.")

    @property
    def files(self) -> list[Path]:
        """The files that `join` may read."""
        named = [
            each for each in (self.covariates, self.blocks) if isinstance(each, str | PathLike)
        ]
        return files_in(self.indicators) + files_in(named)

    def model(self, named: str | None) -> str | None:
        """The named model or, if a fitness is given, the default one for that."""
        if named or self.fitness is None:
            return named
        return nt.registry.defaults.FITNESS_MODEL

    def join(self, loaded: Loaded, loader: Loader) -> tuple[Network, dict[str, Any]]:
        """The network with its indicators, and the keywords for `fit`.

        Nodes that lack the indicator are left out.
        """
        network = loaded.network
        if self.indicators:
            table = nt.read_indicators(*files_in(self.indicators), **loader.text)
            G = nt.io.join_indicators(network, table, loaded.year, only=self.fitness)
            loader.tell(G.graph["notes"])
            kept = [position for position, node in enumerate(network.nodes) if node in G]
            network = network.among(kept).with_attributes(list(G.nodes.values()), G.graph)
        keywords = {
            "fitness": self.fitness,
            "covariates": self._covariates(network, loaded.year, loader),
            "unobserved": self.unobserved,
            "blocks": _labels(self.blocks, network, loader),
            "partition": _labels(self.given.get("partition"), network, loader),
        }
        given = {name: value for name, value in keywords.items() if value is not None}
        return network, {**self.given, **given}

    def _covariates(self, network: Network, year: Any, loader: Loader) -> Any:
        if not isinstance(self.covariates, str | PathLike):
            return self.covariates
        if str(self.covariates) == "distance" and not Path(self.covariates).is_file():
            return "distance"
        table = nt.io.read_covariates(
            self.covariates, network.nodes, self.covariate_names, year=year, **loader.text
        )
        loader.tell(table.attrs["notes"])
        return table


def _labels(given: Any, network: Network, loader: Loader) -> Any:
    """Blocks or a partition, read from their file if they are given as one."""
    if not isinstance(given, str | PathLike):
        return given
    if any(str(given) in attributes for attributes in network.node_data or ()):
        return str(given)
    if not Path(given).exists():
        raise InputError(
            f"{given} is neither a node attribute nor a file. Give the blocks as a table "
            "of node and block."
        )
    table = read_attributes(given, network.nodes, **loader.text)
    if table.shape[1] > 1:
        raise InputError(
            f"{given} has the columns {some(table.columns)} beside the nodes. "
            "Keep the one that holds the blocks."
        )
    blocks: dict[Hashable, Any] = {}
    for node, block in table.iloc[:, 0].dropna().items():
        if blocks.setdefault(node, block) != block:
            raise InputError(f"{given} puts {node} in two blocks. Keep one row for it.")
    return blocks
