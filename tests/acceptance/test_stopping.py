"""A city leaves no process behind, whatever has become of its files."""

import shutil

import psutil

from gascity.sessions import trees
from tests.formulas import step, steps
from tests.harness import until


def busy(city):
    """Starts the city, with a step under way; returns the orchestrator's process."""
    city.gc("start")
    root = city.sling(city.formula(steps(step("work", "await never"))))
    until(lambda: city.launches(root))
    running = {process.directory.parent.name for process in trees.marked_under(city.layout.runtime)}
    assert running >= {"sessions", ".gc"}  # The latter holds the Temporal server's directory.
    return psutil.Process(city.json("status")["orchestrator"]["pid"])


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_stop_ends_the_sessions_and_the_server_when_the_store_cannot_be_reached(city):
    orchestrator, config = busy(city), city.root / "city.toml"
    sound = config.read_text()
    nowhere = '\n[store]\nurl = "postgresql://nobody@127.0.0.1:1/none"\n'
    config.write_text(sound.replace(city.store_table, "") + nowhere)

    assert "could not be recorded" in city.gc("stop", code=1).stderr
    assert trees.marked_under(city.layout.runtime) == []
    until(lambda: has_ended(orchestrator))
    config.write_text(sound)


def test_an_orchestrator_whose_directory_is_deleted_ends_everything_and_exits(city):
    orchestrator = busy(city)
    shutil.rmtree(city.root, ignore_errors=True)
    until(lambda: has_ended(orchestrator), "the orchestrator to exit")
    assert trees.marked_under(city.layout.runtime) == []
