"""Tokens and dollars."""

from dataclasses import dataclass

from gascity.store.database import Db
from gascity.store.table import Table


@dataclass(slots=True, kw_only=True)
class Spend:
    session: str
    pool: str
    conversation: str
    step: str
    run: str
    top_run: str
    input: int
    cached: int
    output: int
    cost: float | None
    at: float


@dataclass(frozen=True, slots=True)
class Total:
    input: int = 0
    cached: int = 0
    output: int = 0
    dollars: float = 0
    """Of the use whose cost is known."""
    unpriced: int = 0
    """How many entries' cost is unknown."""
    feared: float = 0
    """What those would have cost on a dear model."""

    def as_json(self) -> dict[str, object]:
        return {
            "input_tokens": self.input,
            "cached_tokens": self.cached,
            "output_tokens": self.output,
            "cost_usd": None if self.unpriced else round(self.dollars, 6),
            "known_cost_usd": round(self.dollars, 6),
        }

    def cost(self) -> str:
        known = f"${self.dollars:.{2 if self.dollars >= 1 else 4}f}"
        if self.unpriced:
            return f"{known} + unknown" if self.dollars else "unknown"
        return known


SPENDING = Table("spending", Spend, key="session")
GROUPINGS = {
    "run": "top_run",
    "agent": "pool",
    "session": "session",
    "day": "date(at, 'unixepoch', 'localtime')",
}
_SUMS = (
    "sum(input), sum(cached), sum(output), coalesce(sum(cost), 0), count(*) - count(cost),"
    " coalesce(sum(10 * input + cached + 50 * output) FILTER (WHERE cost IS NULL), 0)"
    " / CAST(1000000 AS DOUBLE PRECISION)"
)


def totals(db: Db, by: str, where: str, *values: object) -> dict[str, Total]:
    """Sums, grouped by the SQL expression `by`."""
    sql = f"SELECT {by}, {_SUMS} FROM spending WHERE {where} GROUP BY 1 ORDER BY min(at)"
    return {group: Total(*sums) for group, *sums in db.rows(sql, *values)}


def of_run(db: Db, run: str) -> Total | None:
    """With the runs under it, if it is at the top. None if no model has worked for it."""
    return totals(db, "''", "top_run = ? OR run = ?", run, run).get("")


def by_step(db: Db, run: str) -> dict[str, Total]:
    return totals(db, "step", "run = ?", run)


def of_conversation(db: Db, conversation: str) -> Total:
    return totals(db, "''", "conversation = ? AND conversation != ''", conversation).get(
        "", Total()
    )


def of_session(db: Db, session: str, resumed: str = "") -> Total:
    """With all of the conversation that it resumed, if that is given."""
    where = "session = ? OR (conversation = ? AND conversation != '')"
    return totals(db, "''", where, session, resumed).get("", Total())


def since(db: Db, moment: float) -> Total:
    return totals(db, "''", "at >= ?", moment).get("", Total())
