import textwrap
from pathlib import Path

import pytest

import nxtrade as nt
from nxtrade.errors import AmbiguousError


@pytest.fixture
def save(tmp_path):
    """Writes bytes, or text without its indentation, and gives the path."""

    def write(content, name="table.csv"):
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


@pytest.fixture
def values():
    """Reads flows as {"exporter importer [year] [product]": value}, naming what varies."""

    def read(*sources, **options):
        flows = nt.read_flows(*sources, **options)
        names = ["exporter", "importer"]
        names += ["year"] * (flows["year"].nunique() > 1)
        names += ["product"] * (set(flows["product"]) != {"TOTAL"})
        keys = [" ".join(map(str, row)) for row in flows[names].to_numpy()]
        assert len(set(keys)) == len(keys)
        return dict(zip(keys, flows["value"], strict=True))

    return read


@pytest.fixture
def advised(values):
    """Expects a question, and gives the flows under each keyword that it advises."""

    def follow(*sources, **options):
        with pytest.raises(AmbiguousError) as asked:
            nt.read_flows(*sources, **options)
        cures = [cure for cure in asked.value.readings.values() if not isinstance(cure, str)]
        return [values(*sources, **options | cure) for cure in cures]

    return follow


@pytest.fixture
def cases():
    """Small files that each stand for a kind of misreading. Their figures are made up."""
    return Path(__file__).parent / "cases"
