import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nxtrade as nt
from nxtrade.errors import InputError, NxtradeWarning, UnknownNameError
from nxtrade.studies import metabolism

compounds = st.lists(st.sampled_from("abcdef"), max_size=3)
rows = st.lists(st.tuples(st.sampled_from("UVWXY"), compounds, compounds, st.booleans()))


def table(rows):
    return pd.DataFrame(rows, columns=["enzyme", "substrates", "products", "reversible"])


@given(rows)
def test_an_arc_joins_a_product_to_a_substrate(rows):
    one_way = [row[:3] for row in rows] + [(e, p, s) for e, s, p, back in rows if back]
    arcs = {
        (u, v)
        for u, _, made in one_way
        for v, used, _ in one_way
        if u != v and set(made) & set(used)
    }
    G = metabolism.enzyme_network(table(rows))
    assert set(G.edges) == arcs
    assert set(G) == {node for arc in arcs for node in arc}
    whole = metabolism.enzyme_network(table(rows), keep_isolated=True)
    assert list(whole) == list(dict.fromkeys(row[0] for row in rows))


@pytest.mark.parametrize(
    "atp", ["M_atp_c", "atp[m]", "ATP", "cpd:C00002", "C00002", "NAD+", "Water"]
)
def test_currency_links_nothing(atp):
    reactions = table([("U", [], [atp, "datp"], False), ("V", [atp], [], False)])
    reactions.loc[2] = "W", ["datp"], [], False
    assert len(metabolism.enzyme_network(reactions).edges) == 2
    for currency in True, [atp], atp:
        assert list(metabolism.enzyme_network(reactions, currency=currency).edges) == [("U", "W")]


def test_currency_under_unknown_names_is_not_passed_over_in_silence():
    with pytest.warns(NxtradeWarning, match="such as s_0434"):
        metabolism.enzyme_network(table([("U", ["s_0434"], [], False)]), currency=True)


def test_reactions_can_be_the_nodes_and_then_need_no_enzyme():
    reactions = table([("U", ["a"], ["b"], False), (None, ["b"], ["c"], False)])
    reactions["reaction"] = "r1", "r2"
    assert not metabolism.enzyme_network(reactions)
    assert list(metabolism.enzyme_network(reactions, "reaction").edges) == [("r1", "r2")]


def test_mistakes_are_explained():
    reactions = table([("U", ["water"], ["b"], False)])
    with pytest.raises(UnknownNameError, match="Did you mean water"):
        metabolism.enzyme_network(reactions, currency=["watter"])
    with pytest.raises(InputError, match="are a list, not 'a,b'"):
        metabolism.enzyme_network(table([("U", "a,b", "c", False)]))
    with pytest.raises(InputError, match="see read_reactions"):
        metabolism.enzyme_network("model.xml")
    with pytest.raises(InputError, match=r"\['ko:U'\].*\['U'\]"):
        metabolism.enzyme_networks(reactions, pd.DataFrame([("microbe", "ko:U")]))


@pytest.mark.slow
def test_the_gut_microbes_match_the_reference(shared):
    folder = shared / "data/metabolic"
    networks = metabolism.enzyme_networks(
        metabolism.read_reactions(folder / "ko_compounds.tsv.gz"),
        nt.io.read_table(folder / "species_ko.tsv.gz"),
    )
    taxonomy = pd.read_csv(folder / "taxonomy.csv", index_col="organism")
    sizes = {name: [len(G), G.number_of_edges()] for name, G in networks.items()}
    assert sizes["Bacteroides_uniformis_ATCC_8492"] == [449, 2851]
    assert sizes == taxonomy[["enzyme_nodes", "arcs"]].T.to_dict("list")
    scores = metabolism.score_taxonomy(networks, taxonomy[["phylum", "class", "genus"]], "dgcd13")
    assert scores["auc"][:, "dgcd13"].tolist() == pytest.approx([0.574, 0.679, 0.731], abs=0.001)
