import pytest

from tests.harness import POSTGRES

if not POSTGRES:
    collect_ignore_glob = ["*"]

pytest.register_assert_rewrite("tests.cluster.machines")

from tests.cluster.machines import TemporalCluster  # noqa: E402


@pytest.fixture(scope="session")
def cluster(temporal, tmp_path_factory):
    with TemporalCluster(temporal, tmp_path_factory.mktemp("cluster")) as serving:
        yield serving
