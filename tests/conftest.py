import pytest

from gascity.orchestrator.binary import temporal_binary

pytest.register_assert_rewrite("tests.harness")

from tests.harness import City  # noqa: E402


@pytest.fixture(scope="session")
def temporal():
    return temporal_binary()


@pytest.fixture
def city(tmp_path, temporal):
    """A stopped city of the test's own."""
    made = City(tmp_path, temporal)
    yield made
    made.close()


@pytest.fixture(scope="session")
def town(tmp_path_factory, temporal):
    """A running city that tests share. They add to it under unique names, and never stop it."""
    made = City(tmp_path_factory.mktemp("town"), temporal)
    made.gc("start")
    yield made
    made.close()
