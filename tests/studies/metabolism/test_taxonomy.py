import networkx as nx
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import InputError
from nxtrade.studies.metabolism import score_taxonomy

NAMES = list("abcdef")
GRAPHS = {
    name: nx.gnm_random_graph(n, 3 * n, seed=seed, directed=True)
    for seed, (name, n) in enumerate(zip(NAMES, [10, 11, 12, 40, 41, 42], strict=True))
}
TAXONOMY = pd.DataFrame({"phylum": [*"sssLLL"], "genus": ["x", "y", "", "x", "y", None]}, NAMES)


def test_scores_are_those_of_evaluate_on_the_organisms_with_a_taxon():
    scores = score_taxonomy(GRAPHS, TAXONOMY[::-1], ["dgcd13", "drgf"])
    for rank, names in ("phylum", "abcdef"), ("genus", "abde"):
        graphs, labels = [GRAPHS[name] for name in names], TAXONOMY[rank][[*names]].tolist()
        expected = nt.evaluate(graphs, labels, ["dgcd13", "drgf"])
        pd.testing.assert_frame_equal(scores.loc[rank].iloc[:2, :3], expected.iloc[:, :3])
    by_size = scores.loc[("phylum", "size alone"), ["aupr", "auc", "chance", "organisms"]]
    assert by_size.tolist() == pytest.approx([1, 1, 6 / 15, 6])
    assert scores.loc[("genus", "size alone"), "auc"] <= 0.5


@pytest.mark.parametrize(
    ("taxonomy", "message"),
    [
        (TAXONOMY.reset_index(), "no row 'a'"),
        (TAXONOMY.assign(domain="Bacteria"), "'domain' needs two taxa"),
        (pd.concat([TAXONOMY, TAXONOMY]), "one row an organism"),
    ],
)
def test_a_taxonomy_that_cannot_score_is_refused(taxonomy, message):
    with pytest.raises(InputError, match=message):
        score_taxonomy(GRAPHS, taxonomy)
