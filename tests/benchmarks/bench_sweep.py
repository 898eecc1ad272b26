"""Every public function, command and method on a small and a large input, slowest first.

Times are processor time, warm and with one job. Commands run in this process, so without the time
to start. Arguments choose the rows whose names hold one of them: bench_sweep.py nxtrade lognormal
"""

import logging
import sys
import time
import warnings
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from click.testing import CliRunner
from harness import duration, header, row
from numba.core.event import install_recorder
from sweep_inputs import Collection, Exports, Graph, ModestGraph, Nothing, Table, Trade
from threadpoolctl import threadpool_limits

import nxtrade as nt
from nxtrade import cli, registry
from nxtrade.errors import LimitError

SAMPLES = 20


def in_a_batch(x):
    with nt.batches(n_jobs=1):
        return nt.run_batch(lambda network: network.n_links, dict(enumerate(x.graphs)))


# A row's name starts with the public name that it times.
FUNCTIONS = {
    Graph: {
        "Ensemble.probabilities": lambda x: nt.fit(x.G).probabilities(),
        "Ensemble.sample": lambda x: nt.fit(x.G).sample(0),
        "Network.from_graph": lambda x: nt.Network.from_graph(x.G),
        "compare": lambda x: nt.compare(x.G),
        "compare with samples": lambda x: nt.compare(x.G, samples=SAMPLES, seed=0),
        "compare_links": lambda x: nt.compare_links(x.G),
        "compare_links without weights": lambda x: nt.compare_links(x.G, weight=None),
        "dgdvs": lambda x: nt.dgdvs(x.G),
        "edge_graphlet_degrees": lambda x: nt.edge_graphlet_degrees(x.G),
        "expected_graphlet_degrees": lambda x: nt.expected_graphlet_degrees(nt.fit(x.G), 3),
        "find_motif": lambda x: nt.find_motif(x.G, "feed-forward loop"),
        "graph_roles": lambda x: nt.graph_roles(x.G, x.totals),
        "graphlet_correlations": lambda x: nt.graphlet_correlations(x.G),
        "graphlet_counts": lambda x: nt.graphlet_counts(x.G),
        "graphlet_degrees": lambda x: nt.graphlet_degrees(x.G),
        "graphlet_degrees of five nodes": lambda x: nt.graphlet_degrees(x.undirected, 5),
        "motif_counts": lambda x: nt.motif_counts(x.G, 4),
        "motifs": lambda x: nt.motifs(x.G, samples=SAMPLES, seed=0),
        "rank_models": lambda x: nt.rank_models(x.G),
        "read_graph": lambda x: nt.read_graph(x.file),
        "reconstruct": lambda x: nt.reconstruct(x.totals["out"], x.totals["in"], x.size),
        "resemblance": lambda x: nt.resemblance(x.G, copies=3),
        "significant_backbone": lambda x: nt.significant_backbone(x.G),
        "symmetrize": lambda x: nt.symmetrize(x.G),
    },
    Collection: {
        "GraphFeatures": lambda x: nt.GraphFeatures().fit_transform(x.graphs),
        "batches": in_a_batch,
        "compare_groups": lambda x: nt.compare_groups(x.graphs, x.labels, seed=0),
        "distance_matrix": lambda x: nt.distance_matrix(x.graphs),
        "evaluate": lambda x: nt.evaluate(x.graphs, x.labels, ["in_degree", "out_degree"]),
        "run_batch": lambda x: nt.run_batch(nt.graphlet_counts, dict(enumerate(x.graphs))),
    },
    Trade: {
        "changes": lambda x: nt.changes(x.flows),
        "export_network": lambda x: nt.export_network(x.flows, 2015),
        "read_flows": lambda x: nt.read_flows(x.file),
        "read_indicators": lambda x: nt.read_indicators(x.indicators_file),
        "trade_network": lambda x: nt.trade_network(x.flows, 2015),
        "trade_roles": lambda x: nt.trade_roles(x.flows, x.indicators, years_ahead=0),
    },
    Exports: {"validated_projection": lambda x: nt.validated_projection(x.B, 1)},
    Table: {
        "CCA": lambda x: nt.CCA().fit(x.X, x.Y),
        "cca": lambda x: nt.cca(x.X, x.Y),
    },
    Nothing: {
        "plugins": lambda x: nt.plugins(),
        "simulated_world": lambda x: nt.simulated_world(),
    },
}

COMMANDS = {
    Graph: {
        "compare": lambda x: [x.file],
        "count": lambda x: [x.file],
        "generate": lambda x: ["geo", x.n, x.size],
        "links": lambda x: [x.file],
        "models": lambda x: [x.file],
        "motifs": lambda x: [x.file, "--samples", SAMPLES],
        "reconstruct": lambda x: [x.totals_file, "--links", x.size, "--top", 100],
        "resemble": lambda x: [x.file, "--copies", 3],
    },
    Collection: {
        "distance": lambda x: x.files,
        "evaluate": lambda x: [*x.files, "--distance", "in_degree"],
    },
    Trade: {
        "changes": lambda x: [x.file],
        "report": lambda x: [x.file, *into_folder(x)],
        "roles": lambda x: [x.file, x.indicators_file, "--years-ahead", 0, *into_folder(x)],
    },
    Exports: {"project": lambda x: [x.file]},
    Nothing: {"plugins": lambda x: []},
}


def into_folder(x):
    return "-o", mkdtemp(dir=x.file.parent)


def command(name, arguments, x):
    result = CliRunner().invoke(cli.main, [name, *map(str, arguments(x))], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr


def fit(entry, x):
    return nt.fit(x.taken_by(entry), entry.name, **x.needs_of(entry))


def compare(entry, x):
    """The default statistics, with their expected values or else from samples."""
    samples = SAMPLES if entry.sample_only else 0
    return nt.compare(x.taken_by(entry), entry.name, None, samples, seed=0, **x.needs_of(entry))


def statistic(entry, x):
    return nt.statistic(x.taken_by(entry), entry.name)


def distance(entry, x):
    return nt.distance(x.network, x.other, entry.name)


def distance_matrix(entry, x):
    return nt.distance_matrix(x.graphs, entry.name)


def generate(entry, x):
    return nt.generate(entry.name, x.n, x.size, seed=0)


def all_rows():
    """For each name, the kind of input and the call."""
    rows = {}
    for kind, calls in FUNCTIONS.items():
        rows |= {name: (kind, call) for name, call in calls.items()}
    for kind, commands in COMMANDS.items():
        for name, arguments in commands.items():
            rows[f"nxtrade {name}"] = kind, partial(command, name, arguments)
    for call, methods, kind in (
        (fit, registry.null_models, Graph),
        (compare, registry.null_models, ModestGraph),
        (statistic, registry.statistics, Graph),
        (distance, registry.distances, ModestGraph),
        (distance_matrix, registry.distances, Collection),
        (generate, registry.generators, Graph),
    ):
        for entry in methods.entries():
            rows[f"{call.__name__} {entry.name}"] = kind, partial(call, entry)
    return rows


def check_complete(rows):
    covered = {name.split()[0].split(".")[0] for name in rows}
    missing = [name for name in nt.__all__ if callable(getattr(nt, name)) and name not in covered]
    missing += [f"nxtrade {name}" for name in cli.main.commands if f"nxtrade {name}" not in rows]
    if missing:
        sys.exit(f"The sweep lacks a row for: {', '.join(missing)}.")


def warm_seconds(call, x):
    """The quickest of up to three calls. A long one is made again only if it compiled."""
    times = []
    while len(times) < 3 and sum(times) < 0.1:
        with install_recorder("numba:compile") as compiled:
            start = time.process_time()
            call(x)
            seconds = time.process_time() - start
        if not compiled.buffer:
            times.append(seconds)
    return min(times)


def sweep(rows, folder):
    """For each row, its seconds on the large input and its cells."""
    input_of = cache(lambda kind, large: kind(large, Path(mkdtemp(dir=folder))))
    for name, (kind, call) in rows.items():
        small, large = input_of(kind, False), input_of(kind, True)
        call(small)  # imports, and loads the kernels
        short = warm_seconds(call, small)
        if kind is Nothing:
            yield short, (name, duration(short), "", "", "")
            continue
        sizes = f"{large.size / small.size:.0f}×, to {large.size:,} {large.unit}"
        try:
            long = warm_seconds(call, large)
        except LimitError:
            yield short, (name, duration(short), "past its limit", "", sizes)
        else:
            yield long, (name, duration(short), duration(long), f"{long / short:.1f}×", sizes)


def main(chosen):
    rows = all_rows()
    check_complete(rows)
    if chosen:
        rows = {name: rows[name] for name in rows if any(word in name for word in chosen)}
    warnings.simplefilter("ignore")
    logging.disable()
    with TemporaryDirectory() as folder, nt.batches(n_jobs=1), threadpool_limits(1):
        results = sorted(sweep(rows, folder), reverse=True)
    header("Call", "Small", "Large", "Growth of time", "Growth of input")
    for _, cells in results:
        row(*cells)


if __name__ == "__main__":
    main(sys.argv[1:])
