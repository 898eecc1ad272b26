"""A damaged or full compile cache costs a compile, and nothing else."""

import runpy

import numba
import pytest
from numba.core.caching import IndexDataCacheFile


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Defines a kernel anew, and gives its result and whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "kernels"))

    def run(factor=None):
        if factor:
            source = f"from nxtrade.kit import jit\n@jit\ndef scale(x): return x * {factor}"
            (tmp_path / "kernel.py").write_text(source)
        kernel = runpy.run_path(str(tmp_path / "kernel.py"), run_name=__name__)["scale"]
        return kernel(1), bool(kernel.stats.cache_hits)

    return run


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("harm", [b"", b"\xff" * 64], ids=["cut", "overwritten"])
def test_damage_is_mended(run, tmp_path, suffix, harm):
    run(2)
    [path] = tmp_path.rglob(f"*.{suffix}")
    half = len(content := path.read_bytes()) // 2
    path.write_bytes(content[:half] + (harm and harm + content[half + len(harm) :]))
    assert [run(), run()] == [(2, False), (2, True)]


def test_a_full_disk_does_not_bring_back_older_code(run, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    run(2)
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", full)
        assert run(30) == (30, False)
    assert [run(), run()] == [(30, False), (30, True)]
