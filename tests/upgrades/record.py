"""Records what is missing of this version's store and this revision's histories.

Usage: python -m tests.upgrades.record
"""

import json
import re
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from gascity.orchestrator.binary import temporal_binary
from gascity.store.database import MIGRATIONS
from tests.harness import City, until
from tests.upgrades import scenario
from workflows.revision import ENGINE_REVISION

HERE = Path(__file__).parent
STORE = HERE / "stores" / f"{len(list(MIGRATIONS.glob('*.sql')))}.sql"
HISTORIES = HERE / "histories" / str(ENGINE_REVISION)


def dump_store(city):
    with closing(sqlite3.connect(city.layout.store / "city.db")) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        lines = [
            *connection.iterdump(),
            f"PRAGMA user_version = {version};",
            "PRAGMA journal_mode = WAL;",
        ]
    STORE.parent.mkdir(exist_ok=True)
    STORE.write_text("\n".join(lines).replace(str(city.root), "/city") + "\n")


def dump_histories(city):
    HISTORIES.mkdir(parents=True)
    until(lambda: not city.temporal("workflow", "list", "--query", "ExecutionStatus = 'Running'"))
    kinds = {}
    for found in city.temporal("workflow", "list"):
        where = ["-w", found["execution"]["workflowId"], "-r", found["execution"]["runId"]]
        history = city.temporal("workflow", "show", *where)
        kinds[found["type"]["name"], len(history["events"])] = where[1], history
    for (kind, length), (workflow_id, history) in kinds.items():
        text = json.dumps({"workflowId": workflow_id} | history, separators=(",", ":"))
        text = re.sub(r'"(identity|stackTrace)":"(?:[^"\\]|\\.)*"', r'"\1":""', text)
        text = re.sub(r'"name":"[^"]*","kind":"TASK_QUEUE_KIND_STICKY"', '"name":"sticky"', text)
        (HISTORIES / f"{kind.lower()}-{length}.json").write_text(text + "\n")


def main():
    with tempfile.TemporaryDirectory() as directory:
        city = City(Path(directory), temporal_binary())
        city.write(
            "orders/greet.toml", '[order]\nexec = "true"\ntrigger = "cooldown"\ninterval = "24h"\n'
        )
        try:
            roots = scenario.begin(city)
            city.gc("stop")
            if not STORE.exists():
                dump_store(city)
            city.gc("start")
            assert scenario.finish(city, roots) == scenario.OUTCOMES
            if not HISTORIES.exists():
                dump_histories(city)
        finally:
            city.close()


if __name__ == "__main__":
    main()
