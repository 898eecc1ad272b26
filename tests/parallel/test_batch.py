import os
import signal
import threading
import time
from functools import partial

import joblib
import networkx as nx
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

import nxtrade as nt
from nxtrade._utils.progress import track
from nxtrade.errors import BatchError, InputError, LimitError, caution, collect_cautions
from nxtrade.kit.threads import thread_count
from nxtrade.parallel.batch import run_batch

pytestmark = pytest.mark.filterwarnings("ignore:.*samples are too few")

ITEMS = {f"item {number}": number for number in range(12)}
G = nx.gnp_random_graph(30, 0.2, seed=1, directed=True)


def noisy(item, rng):
    return item + rng.random()


def test_results_keep_names_and_order_at_any_n_jobs():
    one, three = (run_batch(noisy, ITEMS, "Test", seed=1, n_jobs=n_jobs) for n_jobs in (1, 3))
    assert list(one.items()) == list(three.items())
    assert len({value % 1 for value in one.values()}) == len(ITEMS)


def test_one_bad_item_is_named_and_the_others_are_kept():
    with pytest.raises(BatchError, match=r"1 of 12.*item 0.*ZeroDivisionError") as raised:
        run_batch(lambda item: 1 / item, ITEMS, "Test")
    assert raised.value.results == {name: 1 / item for name, item in ITEMS.items() if item}
    with pytest.raises(ZeroDivisionError):
        run_batch(lambda item: 1 / item, ITEMS, "Test", keep_going=False)


def test_a_limit_stops_a_batch_at_once():
    tried = []

    def work(item):
        tried.append(item)
        if item == 1:
            raise LimitError("too large")

    with pytest.raises(LimitError):
        run_batch(work, ITEMS, n_jobs=1)
    assert tried == [0, 1]


def test_a_batch_that_is_given_up_ends_its_running_items():
    started, ended = threading.Event(), threading.Event()

    def work(item):
        if item == "fails":
            started.wait()
            raise InputError("bad")
        try:
            for _ in track(iter(int, 1), None):  # endless
                started.set()
        finally:
            ended.set()

    with pytest.raises(InputError):
        run_batch(work, {1: "fails", 2: "runs"}, "Test", n_jobs=2, keep_going=False)
    assert ended.wait(60)


def test_kernels_blas_and_inner_batches_keep_to_one_thread():
    def threads(_):
        inner = run_batch(lambda _: threading.get_ident(), ITEMS, "Inner", n_jobs=4)
        blas = {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}
        return thread_count(), *blas, len(set(inner.values()))

    assert set(run_batch(threads, ITEMS, "Test", n_jobs=2).values()) == {(1, 1, 1)}


@pytest.mark.slow
def test_an_interrupted_batch_resumes_in_a_new_process(run_python, tmp_path):
    script = """
        import os, pathlib, networkx as nx, nxtrade as nt
        from nxtrade.parallel.batch import run_batch

        def size(network, rng):
            if network.n_nodes == int(os.environ["STOP_AT"]):
                raise KeyboardInterrupt
            print(network.n_nodes)
            return network.n_links + rng.random() + OFFSET

        items = {n: nt.Network.from_graph(nx.path_graph(n)) for n in range(1, 7)}
        try:
            with nt.batches(cache="cache", key="v1", n_jobs=1):
                results = run_batch(size, items, "Test", seed=1)
        except KeyboardInterrupt:
            raise SystemExit
        print("uncached")
        assert results == run_batch(size, items, "Test", seed=1)
    """

    def computed(offset, stop_at):
        output = run_python(script.replace("OFFSET", offset), STOP_AT=stop_at).stdout
        return output.partition("uncached")[0].split()

    assert computed("0", stop_at="4") == ["1", "2", "3"]
    assert computed("0", stop_at="0") == ["4", "5", "6"]
    next((tmp_path / "cache").iterdir()).write_bytes(b"")
    assert len(computed("0", stop_at="0")) == 1
    assert len(computed("1", stop_at="0")) == 6  # the function was edited


def test_the_cache_tells_content_and_seeds_apart(tmp_path):
    def study(graph, seed):
        return nt.compare(graph, None, "annd_in_in", samples=40, seed=seed)

    cases = (G, 1), (G, 2), (G.reverse(), 1), (G, 1)
    with nt.batches(cache=tmp_path):
        cached = [study(*case) for case in cases]
    assert all(table.equals(study(*case)) for table, case in zip(cached, cases, strict=True))
    kept = len(list(tmp_path.iterdir()))
    with nt.batches(cache=tmp_path):
        study(G, 3)
    assert 3 * len(list(tmp_path.iterdir())) == 4 * kept > 0


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        yield cluster


@pytest.mark.slow
def test_dask_gives_the_serial_results(cluster):
    def study():
        graphs = {m: nt.generate("geo", 60, m, seed=1) for m in (100, 200, 300)}
        return (
            nt.compare(G, None, ["clustering_tot", nx.transitivity], samples=40, seed=1),
            nt.distance_matrix(graphs, "dgcd13"),
        )

    with nt.batches(scheduler=cluster.scheduler_address):
        workers = set(run_batch(lambda _: os.getpid(), ITEMS, "Test").values())
        remote = study()
    assert os.getpid() not in workers
    with nt.batches(n_jobs=1):
        for ours, theirs in zip(study(), remote, strict=True):
            pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def test_dask_survives_a_worker_that_is_killed_halfway(cluster, tmp_path):
    def sample(mark, item, rng):
        if item == 6 and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return list(nt.fit(G).sample(rng).edges)

    task = partial(sample, tmp_path / "killed")
    with nt.batches(scheduler=cluster.scheduler_address):
        remote = run_batch(task, ITEMS, "Test", seed=1)
    assert (tmp_path / "killed").exists()
    assert remote == run_batch(task, ITEMS, "Test", seed=1, n_jobs=1)


def test_an_address_that_makes_no_sense():
    pytest.importorskip("distributed")
    with (
        pytest.raises(InputError, match="scheduler"),
        nt.batches(scheduler="nonsense://127.0.0.1:1"),
    ):
        pass


@pytest.mark.slow
def test_a_cluster_of_one_thread_runs_the_work():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            host="127.0.0.1", processes=False, protocol="tcp", **options
        ) as cluster,
        distributed.Client(cluster) as client,
        nt.batches(scheduler=client),
    ):
        found = run_batch(lambda item: (item, distributed.get_worker().name), ITEMS)
    assert found == {name: (item, 0) for name, item in ITEMS.items()}


@pytest.mark.slow
def test_a_cluster_that_loses_its_last_worker_says_so(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("nxtrade.parallel.batch._TIMEOUT_SECONDS", 0.5)
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            host="127.0.0.1", processes=False, protocol="tcp", **options
        ) as cluster,
        distributed.Client(cluster) as client,
        nt.batches(scheduler=client),
    ):
        threading.Timer(0.5, cluster.scale, [0]).start()
        with pytest.raises(InputError, match="lost its last worker"):
            run_batch(time.sleep, dict.fromkeys(range(100), 0.1))


@pytest.mark.slow
# A race inside loky, when its workers are stopped, sometimes ends its own thread with a KeyError.
@pytest.mark.filterwarnings("ignore:Exception in thread ExecutorManagerThread")
@pytest.mark.filterwarnings("error")
def test_processes_hand_back_cautions_and_stop_without_a_warning():
    with collect_cautions() as cautions:
        run_batch(caution, {1: "One.", 2: "Two."}, n_jobs=2, prefer="processes")
    assert cautions == ["One.", "Two."]
    with pytest.raises(ZeroDivisionError):
        run_batch(lambda item: 1 / item, ITEMS, n_jobs=2, prefer="processes", keep_going=False)


@pytest.mark.slow
def test_under_the_multiprocessing_backend():
    with joblib.parallel_config("multiprocessing"):
        found = run_batch(lambda item, rng: item + rng.random(), ITEMS, seed=1, n_jobs=2)
    assert found == run_batch(noisy, ITEMS, seed=1)
