"""How long commands take, against starting Python and importing typer."""

import os
import sqlite3
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing

from benchmarks.scratch import add_rigs, chain, report, scratch_city
from gascity.store import beads
from gascity.store.beads import Bead
from gascity.work import edit
from tests.harness import City, until

CALLS = 5
BASELINE = (sys.executable, "-c", "import typer")


def milliseconds(city: City, argv: Sequence[str], env: dict[str, str] | None = None) -> float:
    start = time.perf_counter()
    done = city.command(*argv, code=None, env=env, cwd=env and env.get("PWD"))
    took = 1000 * (time.perf_counter() - start)
    assert done.returncode == 0 or (done.returncode == 1 and not done.stderr), (argv, done.stderr)
    return took


def compare(
    city: City,
    name: str,
    argv: Callable[[], Sequence[str]],
    repeats: int,
    target: str = "",
    env: dict[str, str] | None = None,
) -> None:
    """Each repetition is the median of a few calls, taken in turn with the baseline's."""
    ours, baseline = [], []
    for _ in range(repeats):
        pairs = [
            (milliseconds(city, argv(), env), milliseconds(city, BASELINE)) for _ in range(CALLS)
        ]
        ours.append(statistics.median(mine for mine, _ in pairs))
        baseline.append(statistics.median(theirs for _, theirs in pairs))
    report(name, ours, baseline, "ms", target)


def fill(city: City, count: int) -> list[str]:
    """Grow the store to `count` beads, a tenth of them open. Returns 100 open ones."""
    with city.store.write() as db:
        made = beads.new_ids(db, "mc", 100)
        for bead_id in made:
            edit.create(db, Bead(id=bead_id, rig="", title="Seed", description="Words. " * 40))
    with closing(sqlite3.connect(city.layout.store / "city.db")) as connection, connection:
        columns = [row[1] for row in connection.execute("PRAGMA table_info(beads)")][1:]
        varied = {
            "id": "'mc-x' || n",
            "title": "'Task ' || n",
            "status": "iif(n % 10, 'closed', 'open')",
            "closed_at": "iif(n % 10, created_at, NULL)",
            "priority": "n % 7 % 5",
            "created_at": "created_at - n",
        }
        numbers = "WITH RECURSIVE k(n) AS (SELECT 100 UNION ALL SELECT n + 1 FROM k WHERE n < ?)"
        connection.execute(
            f"{numbers} INSERT INTO beads ({', '.join(columns)})"
            f" SELECT {', '.join(varied.get(column, column) for column in columns)}"
            " FROM k, beads WHERE id = ? AND n > 100",
            (count, made[0]),
        )
        copies = "FROM beads WHERE id > 'mc-x' AND title != 'Seed' AND type = 'task'"
        connection.execute(
            f"INSERT OR IGNORE INTO metadata SELECT id, 'team', position % 50 {copies}"
        )
        connection.execute(
            f"INSERT OR IGNORE INTO labels SELECT id, 'l' || (position % 20) {copies}"
        )
    return made


def session_environment(city: City) -> dict[str, str]:
    """That of a live session, which holds a step."""
    agent = city.agent("start_command = 'echo $GC_SESSION_ID > session; sleep 3600'")
    city.gc("sling", agent, "Hold this")
    session = until(lambda: (said := city.root / "session").exists() and said.read_text().strip())
    return {"GC_SESSION_ID": session, "GC_TEMPLATE": agent, "BEADS_ACTOR": agent}


def short_commands(count: int, repeats: int) -> None:
    with scratch_city() as city:
        ids = fill(city, count)
        city.gc("start")
        inside = session_environment(city)
        calls: dict[str, Callable[[], Sequence[str]]] = {
            "bd show": lambda: [ids[0], "--json"],
            "bd update": lambda: [ids[0], "--set-metadata", f"at={time.time()}"],
            "bd close": lambda: [ids.pop()],
            "bd ready": lambda: ["--json"],
            "bd list": lambda: ["--json"],
            "gc hook --claim": lambda: ["--json"],
            "gc mail check": lambda: [],
        }
        for name, more in calls.items():
            argv = lambda name=name, more=more: [*name.split(), *more()]  # noqa: E731
            env = inside if name.startswith("gc") else None
            compare(city, f"{name}, {count:,} beads", argv, repeats, "<= 2", env)


def city_commands(repeats: int) -> None:
    """Each rig imports the packs in GC_BENCH_PACKS, a list of directories like PATH."""
    with scratch_city() as city:
        add_rigs(city, os.environ.get("GC_BENCH_PACKS", "").split(os.pathsep))
        formula = city.formula(chain(8))
        agents = len(city.json("status")["agents"])
        for argv in (
            ["gc", "sling", "rig3/true", formula, "--formula"],
            ["gc", "status"],
            ["gc", "formula", "show", "mol-scoped-work", "--rig", "rig3"],
        ):
            name = f"{' '.join(argv[: 3 if argv[1] == 'formula' else 2])}, 10 rigs, {agents} agents"
            compare(city, name, lambda argv=argv: argv, repeats, "<= 4")


def measure(repeats: int) -> None:
    short_commands(100, repeats)
    short_commands(1_000_000, repeats)
    city_commands(repeats)
