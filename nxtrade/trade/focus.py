"""Finds the nodes that a user names, by code or by name."""

from collections.abc import Hashable, Iterable, Mapping

from nxtrade._utils.phrases import some
from nxtrade.errors import InputError, UnknownNameError
from nxtrade.io.flows.products import as_list
from nxtrade.io.text.countries import are_countries, country_name
from nxtrade.io.text.labels import match_labels
from nxtrade.network import Network

_NAME_ATTRIBUTES = "name", "label"


def find_nodes(
    wanted: Hashable | Iterable[Hashable],
    *networks: Network,
    left_out: Mapping[Hashable, str] | None = None,
) -> list[Hashable]:
    """The nodes that are meant, in the order asked for. Each must be in one of the networks.

    A node is known by its label in any case, by its attribute `name` or `label` and, if it is a
    country, by its codes and names. Text that is no node's name may list several with commas.
    `left_out` gives the reason for each country that is in the data, but in no network.

    Examples:
        >>> network = Network.from_arcs([0, 1], [1, 2], ["VNM", "KOR", "USA"])
        >>> find_nodes(["Korea, Rep.", "Vietnam,usa"], network)
        ['KOR', 'VNM', 'USA']
    """
    nodes = list(dict.fromkeys(node for network in networks for node in network.nodes))
    aliases = [pair for network in networks for pair in _aliases(network)]
    absent = [country for country in left_out or () if country not in nodes]
    nodes += absent
    aliases += [(name, country) for country in absent if (name := country_name(country))]
    found = []
    for name in as_list(wanted):
        parts = [name]
        if isinstance(name, str) and not _meant(name, nodes, aliases):
            parts = [part.strip() for part in name.split(",")]
        for part in parts:
            meant = _meant(part, nodes, aliases)
            if not meant:
                raise UnknownNameError.among([*nodes, *dict(aliases)], part, "node")
            if len(meant) > 1:
                raise InputError(f"{part!r} names the nodes {some(meant)}. Give one of these.")
            if left_out and meant[0] in absent:
                raise InputError(f"{part} is in the data, but was left out. {left_out[meant[0]]}")
            found += meant
    return list(dict.fromkeys(found))


def _aliases(network: Network) -> list[tuple[str, Hashable]]:
    """Other names of the nodes, each with its node."""
    aliases = [
        (str(attributes[key]), node)
        for node, attributes in zip(network.nodes, network.node_data or (), strict=False)
        for key in _NAME_ATTRIBUTES
        if key in attributes
    ]
    side = network.among((network.sides == 0).nonzero()[0]) if network.two_mode else network
    if are_countries(side.nodes):
        aliases += [(name, node) for node in side.nodes if (name := country_name(node))]
    return aliases


def _meant(name: Hashable, nodes: list[Hashable], aliases: list[tuple[str, Hashable]]) -> list:
    if name in nodes:
        return [name]
    if matches := match_labels([name], nodes):
        return [matches[name]]
    spellings = {str(name).casefold(), (country_name(name) or str(name)).casefold()}
    return list(dict.fromkeys(node for alias, node in aliases if alias.casefold() in spellings))
