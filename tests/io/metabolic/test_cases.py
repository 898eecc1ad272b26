"""Models and annotations that are easy to misread."""

from pathlib import Path

import pytest

from nxtrade.studies.metabolism import enzyme_network, read_annotations, read_reactions

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize("name", ["sbml_l2_bounds.xml", "sbml_fbc1.xml"])
def test_flux_bounds_decide_in_older_models(name):
    assert list(enzyme_network(read_reactions(CASES / name)).edges) == [("R1", "R2")]


def test_a_gene_has_its_own_name():
    assert read_reactions(CASES / "sbml_fbc2.xml")["enzyme"].tolist() == ["g1", "YAL1-A", "g1"]


@pytest.mark.parametrize("gene", ["orphan", "G_Unknown", "SPONTANEOUS", "PP_s0001", "N__47__A"])
def test_a_placeholder_is_no_enzyme(save, gene):
    text = (CASES / "sbml_fbc2.xml").read_text().replace("G_YAL1__45__A", gene)
    assert read_reactions(save(text, "model.xml"))["enzyme"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize("gene", ["gap", "gapA", "GAP1", "na", "SPO11"])
def test_real_genes_with_such_names_stay(save, gene):
    text = (CASES / "sbml_fbc2.xml").read_text().replace("G_YAL1__45__A", gene)
    assert read_reactions(save(text, "model.xml"))["enzyme"][1] == gene


def test_not_counts_after_another_qualifier():
    assert read_annotations(CASES / "a21.gaf")["term"].tolist() == ["GO:1"]


def test_the_encoding_can_be_named(save):
    path = save("enzyme,substrates,products\nкиназа,a,b".encode("cp1251"))
    assert read_reactions(path, encoding="cp1251")["enzyme"].tolist() == ["киназа"]
    path = save("gene,term\nкиназа,GO:1".encode("cp1251"))
    assert read_annotations(path, encoding="cp1251")["node"].tolist() == ["киназа"]


@pytest.mark.parametrize("compartment", ["mt", "c0", "stroma"])
def test_currency_metabolites_link_nothing_in_any_compartment(save, compartment):
    text = (CASES / "currency_mt.tsv").read_text().replace("_mt", f"_{compartment}")
    G = enzyme_network(read_reactions(save(text)), currency=True)
    assert list(G.edges) == [("e3", "e4")]
