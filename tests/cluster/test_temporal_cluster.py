"""Cities on a Temporal cluster that is not their own."""

from gascity.orchestrator.connection import client_options
from gascity.orchestrator.control import server_of
from gascity.store import settings
from gascity.store.database import BINDING
from gascity.work.access import open_store
from tests.cluster.machines import TemporalCluster, copied
from tests.formulas import step, steps
from tests.harness import until


def identity(city):
    with city.store.read() as db:
        return settings.identity(db)


def test_a_city_uses_the_cluster_and_neither_starts_nor_stops_a_server(city, cluster):
    city.configure(cluster.table + "tls = false")
    city.gc("start", env={"TEMPORAL_API_KEY": "made-up-key"})
    root = city.run(steps(step("work", 'env > "$notes/env"')))

    assert city.outcome(root) == "pass"
    assert "made-up-key" not in (city.notes(root) / "env").read_text()
    shown = {"pid": None, "address": cluster.address, "namespace": "cities", "ui_url": ""}
    assert city.json("status")["temporal"] == shown
    assert cluster.address in city.gc("status").stdout
    query = f"City = 'my-city' AND WorkflowId = '{root}@{identity(city)}'"
    until(lambda: cluster.ask("workflow", "list", "--query", query), "the search attributes")
    city.gc("stop")
    assert not (city.layout.runtime / "temporal").exists()
    assert cluster.process.poll() is None


def test_a_copy_of_a_city_with_its_store_shares_the_namespace_without_touching_it(
    city, cluster, tmp_path
):
    config = city.root / "city.toml"
    config.write_text(config.read_text().replace(city.store_table, cluster.table))
    (city.layout.runtime / BINDING).unlink()
    city.store = open_store.__wrapped__(city.layout)
    city.gc("start")
    root = city.sling(city.formula(steps(step("work", "await go"))))
    until(lambda: city.launches(root))
    city.gc("stop")
    twin = copied(city, tmp_path / "twin", with_runtime=True)
    original = identity(city)
    try:
        city.gc("start")
        twin.gc("start")
        assert identity(twin) != identity(city) == original
        twin.gc("run", "cancel", root)
        assert twin.outcome(root) == "canceled"
        city.allow(root, "go")
        assert city.outcome(root) == "pass"

        def owners():
            listed = [entry["scheduleId"] for entry in cluster.ask("schedule", "list")]
            return all(any(identity(c) in name for name in listed) for c in (city, twin))

        until(owners, "each city to have its own Schedules")
    finally:
        twin.close()


def test_runs_do_without_search_attributes_that_the_cluster_will_not_register(
    city, temporal, tmp_path
):
    full = [f"--search-attribute=Theirs{number}=Keyword" for number in range(10)]
    with TemporalCluster(temporal, tmp_path, *full) as crowded:
        city.configure(crowded.table)
        city.gc("start")
        assert city.outcome(city.run(steps(step("work")))) == "pass"
        assert "runs get no search attributes" in city.log()
        city.gc("stop")


def test_a_namespace_that_the_cluster_lacks_is_named(city, cluster):
    city.configure(cluster.table.replace("cities", "elsewhere"))
    assert "cannot use namespace elsewhere" in city.gc("start", code=1).stderr


def test_tls_comes_from_the_table_and_the_key_from_the_environment(city, monkeypatch):
    for name in ("ca", "cert", "key"):
        city.write(f"tls/{name}.pem", name.upper())
    city.configure(
        '[temporal]\naddress = "127.0.0.1:1"\nnamespace = "mine"\ntls_server_name = "front"\n'
        + "".join(f'tls_{name} = "tls/{name}.pem"\n' for name in ("ca", "cert", "key"))
    )
    monkeypatch.setenv("TEMPORAL_API_KEY", "made-up-key")
    monkeypatch.setenv("TEMPORAL_NAMESPACE", "not-mine")
    server = server_of(city.layout)
    options = client_options(city.layout, server, server.endpoint())

    tls = options.pop("tls")
    assert options == {"target_host": "127.0.0.1:1", "namespace": "mine", "api_key": "made-up-key"}
    files = (tls.server_root_ca_cert, tls.client_cert, tls.client_private_key)
    assert (tls.domain, files) == ("front", (b"CA", b"CERT", b"KEY"))
