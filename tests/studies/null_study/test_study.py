import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nxtrade as nt
from nxtrade.errors import ConvergenceError, NxtradeError, NxtradeWarning
from nxtrade.studies import null_study


@pytest.fixture(scope="module")
def flows():
    flows = nt.simulated_world().flows
    return flows[flows.year.isin([2001, 2002, 2006])]


@pytest.fixture(scope="module")
def study(flows):
    return null_study.run(flows, samples=0, as_reported=True)


def test_each_year_agrees_with_networkx(flows, study):
    for year, rows in flows.groupby("year"):
        D = nx.from_pandas_edgelist(rows, "exporter", "importer", create_using=nx.DiGraph)
        nodes, sizes = study.by_year.nodes.xs(year), study.by_year.sizes.loc[year]
        assert nodes.observed["clustering"].to_dict() == pytest.approx(nx.clustering(nx.Graph(D)))
        assert nodes.observed["clustering_tot"].to_dict() == pytest.approx(nx.clustering(D))
        assert nodes.degree["annd_in_out"].to_dict() == dict(D.in_degree)
        products = {node: D.in_degree[node] * D.out_degree[node] for node in D}
        assert nodes.degree["clustering_cyc"].to_dict() == products
        assert sizes.density == pytest.approx(nx.density(D))
        annd = nx.average_neighbor_degree(nx.Graph(D))
        assert sizes.mean_annd == pytest.approx(np.mean(list(annd.values())))


@pytest.mark.filterwarnings("error")
def test_tables_can_be_looked_up_without_a_warning(study):
    for slices, key in (study.by_year, 2002), (study.by_product, "food"):
        mean = slices.nodes.loc[key, "annd"].observed.mean()
        assert slices.summary.loc[key, "annd"].value["mean_observed"] == pytest.approx(mean)


def test_growth_is_yearly_across_a_gap(study):
    sizes = study.by_year.sizes
    grown = sizes.mean_annd[2002] * (1 + sizes.mean_annd_growth[2006]) ** 4
    assert grown == pytest.approx(sizes.mean_annd[2006])


def test_the_table_of_products(flows, study):
    values = flows[flows.year == 2006].groupby("product").value
    sizes = study.by_product.sizes
    assert sizes.value.is_monotonic_decreasing
    assert sizes.value_per_link.to_dict() == pytest.approx(values.mean().to_dict())
    assert sizes.share.to_dict() == pytest.approx((values.sum() / values.sum().sum()).to_dict())


def test_many_products_are_taken_by_chapter():
    rng = np.random.default_rng(0)
    codes = [f"{chapter}{number:04}" for chapter in ("09", "84") for number in range(60)]
    ends = rng.permuted(np.tile(list("ABCDEFGH"), (120, 1)), axis=1).T
    flows = pd.DataFrame({"exporter": ends[0], "importer": ends[1], "product": codes, "value": 1})
    sizes = null_study.run(flows, directed=False, samples=0).by_product.sizes
    assert sizes.value.to_dict() == {"09": 60, "84": 60}


@pytest.mark.filterwarnings("ignore:39 samples")
def test_the_cores_do_not_change_the_result(flows):
    flows, found = flows.drop(columns="product"), []
    for n_jobs in 1, 2:
        with nt.batches(n_jobs=n_jobs):
            chosen = ["annd_tot_tot", "triads"]
            found.append(null_study.run(flows, model="rcm", statistics=chosen, samples=39, seed=0))
    for table in "nodes", "summary", "whole":
        pd.testing.assert_frame_equal(*(getattr(each.by_year, table) for each in found))


def test_a_year_that_fails_is_named_and_the_others_stay(flows, study, monkeypatch):
    compare, links = null_study.study._compare, study.by_year.sizes.loc[2002, "links"]

    def failing(plans, network, rng):
        if network.n_links == links:
            raise ConvergenceError("No fit.")
        return compare(plans, network, rng)

    monkeypatch.setattr(null_study.study, "_compare", failing)
    with pytest.warns(NxtradeWarning, match="The year 2002 was left out. No fit."):
        nodes = null_study.run(flows, samples=0, as_reported=True).by_year.nodes
    assert nodes.equals(study.by_year.nodes.drop(2002))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:99 samples")
def test_a_motifs_z_by_year_is_one_call(flows):
    found = null_study.run(flows, model="rcm", statistics="triads", samples=99, seed=0).by_year
    assert found.nodes is None
    for year, z in found.whole.xs("030T", level="label")["z"].droplevel("statistic").items():
        alone = nt.compare(nt.trade_network(flows, year), "rcm", "triads", 400, seed=1)
        assert z == pytest.approx(alone["z"]["triads", "030T"], rel=0.3, abs=0.4)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["dwcm", "uecm", "lognormal", "rewiring", "random_graph"])
def test_any_model(flows, model):
    totals = flows[flows.year == 2006].drop(columns="product")
    totals = totals.assign(value=totals.value.round())
    found = null_study.run(totals, model=model, samples=39, seed=0).by_year
    weighted = nt.registry.null_models.entry(model).weighted
    names = found.nodes.index.unique("statistic")
    assert any(name.startswith("anns") for name in names) == weighted
    assert found.summary.xs("mean_observed", level="measure")["median"].notna().all()


def test_density_is_among_the_known_pairs(flows):
    rows = flows[flows.year == 2006].drop(columns="product")
    sizes = null_study.run(rows, statistics="annd", samples=0).by_year.sizes.loc[2006]
    assert sizes.density == pytest.approx(sizes.links / (60 * 59 - 15 * 14))


@pytest.mark.filterwarnings("ignore:39 samples")
def test_each_statistic_goes_to_the_kind_that_takes_it(flows):
    chosen = ["annd", "reciprocity", nx.density]
    found = null_study.run(flows[flows.year == 2006], statistics=chosen, samples=39).by_year
    assert list(found.nodes.index.unique("statistic")) == ["annd"]
    names = ["density (undirected)", "reciprocity", "density"]
    assert list(found.whole.index.unique("statistic")) == names


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"mirorr": "importer"}, "mirorr"),
        ({"model": "dbmc"}, "dbcm"),
        ({"model": "dbcm", "statistics": "annd"}, "undirected"),
        ({"model": "dbcm", "statistics": "anns_in_in"}, "reads weights"),
        ({"samples": 10}, "39"),
    ],
)
def test_mistakes_are_named(flows, keywords, cause):
    with pytest.raises(NxtradeError, match=cause):
        null_study.run(flows, **keywords)
