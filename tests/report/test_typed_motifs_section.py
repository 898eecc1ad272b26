import networkx as nx
import pytest

from nxtrade.report import overview
from nxtrade.report.data import load
from nxtrade.report.sections import typed_motifs
from nxtrade.report.wording import Wording
from nxtrade.trade.loading import Loader
from nxtrade.trade.model_inputs import ModelInputs


@pytest.mark.parametrize("n_loops", [0, 30])
def test_the_report_names_a_signed_loop_only_if_it_is_planted(tmp_path, n_loops):
    G = nx.DiGraph(list(nx.gnp_random_graph(200, 0.02, 1).edges))
    nx.set_edge_attributes(G, {(u, v): -2 if (u + v) % 3 else 1 for u, v in G.edges}, "weight")
    for a in range(0, 3 * n_loops, 3):
        G.add_weighted_edges_from([(a, a + 1, 1), (a, a + 2, 1), (a + 1, a + 2, -1)])
    nx.to_pandas_edgelist(G).to_csv(tmp_path / "links.csv", index=False)
    data = load(tmp_path / "links.csv", Loader.of(edge_attr="sign"), ModelInputs())
    assert data.network.link_types is None
    results = {"typed_motifs": typed_motifs.compute(data)}
    wording = Wording.of(data, results, overview.confirmed(results))
    [part] = typed_motifs.describe(results["typed_motifs"], wording)
    assert ("incoherent type 1" in part.lead) == bool(n_loops)
