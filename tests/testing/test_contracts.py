"""Every registered method goes through the same checks as an outsider's."""

import pytest

from nxtrade import registry, testing


@pytest.mark.slow
@pytest.mark.parametrize("name", registry.null_models)
def test_null_model(name):
    testing.check_null_model(name)


@pytest.mark.slow
@pytest.mark.parametrize("name", registry.statistics)
def test_statistic(name):
    testing.check_statistic(name, examples=30)


@pytest.mark.slow
@pytest.mark.parametrize("name", registry.graphlet_counters)
def test_graphlet_counter(name):
    testing.check_graphlet_counter(name, examples=100)


@pytest.mark.slow
@pytest.mark.parametrize("name", registry.distances)
def test_distance(name):
    testing.check_distance(name, examples=30)


@pytest.mark.parametrize("name", registry.generators)
def test_generator(name):
    testing.check_generator(name)
