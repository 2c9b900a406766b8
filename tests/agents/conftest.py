import os

import pytest

from tests.agents import clis as setups
from tests.agents.endpoint import Endpoint

if os.environ.get("GC_TEST_AGENTS") != "1":
    collect_ignore_glob = ["*"]


@pytest.fixture(autouse=True)
def isolated():
    setups.assert_isolated()


@pytest.fixture
def endpoint():
    with Endpoint() as serving:
        yield serving


@pytest.fixture(params=setups.NAMES)
def cli(request, endpoint, tmp_path):
    """Each CLI in turn. To pick some: `parametrize("cli", SANDBOXED, indirect=True)`."""
    return setups.point_at(endpoint.url, request.param, tmp_path / "home")


@pytest.fixture
def site(cli, tmp_path):
    from tests.agents.site import Site

    made = Site(cli, tmp_path)
    yield made
    made.close()
