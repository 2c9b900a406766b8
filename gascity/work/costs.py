"""Books what a model's session used to the steps that it worked."""

from gascity.sessions.providers.adapter import Report, Usage
from gascity.sessions.transcript import adapter_of
from gascity.store import runs, sessions, spending
from gascity.store.database import Db
from gascity.store.runs import RUNS
from gascity.store.sessions import Session
from gascity.store.spending import SPENDING, Spend


def record(db: Db, session: Session, reported: Usage | None) -> None:
    """Book a headless turn. One that reported nothing reached no model."""
    if reported is not None:
        so_far = spending.of_conversation(db, session.conversation)
        earlier = Usage(so_far.input, so_far.cached, so_far.output, so_far.dollars)
        usage = adapter_of(session).spent(reported, earlier)
        _book(db, session, session.conversation, usage, sessions.claims_of(db, session.id))


def catch_up(db: Db, session: Session, recalled: Report) -> None:
    """Book what an interactive session has used since last time, to the steps of this turn."""
    if (total := recalled.usage) is None:
        return
    booked = spending.of_session(db, session.id, session.conversation)
    usage = Usage(
        max(total.input - booked.input, 0),
        max(total.cached - booked.cached, 0),
        max(total.output - booked.output, 0),
        None if total.cost is None else max(total.cost - booked.dollars, 0),
    )
    if usage.input or usage.cached or usage.output:
        turn = sessions.claims_since(db, session.id, session.idle_at)
        _book(db, session, recalled.conversation or session.conversation, usage, turn)


def _book(
    db: Db, session: Session, conversation: str, usage: Usage, claims: list[tuple[str, str, float]]
) -> None:
    """A session that went on to further steps is shared among them by the time that each took."""
    cost = usage.cost
    if cost is None and session.prices:
        prices = {"cached": session.prices.get("input", 0)} | session.prices
        tokens = {"input": usage.input, "cached": usage.cached, "output": usage.output}
        cost = sum(prices.get(kind, 0) * count for kind, count in tokens.items()) / 1e6
    claims = claims or [("", "", session.started_at)]
    start = claims[0][2]
    marks = [(claimed - start) / max(db.now - start, 1e-6) for _, _, claimed in claims] + [1]
    for (step, run_id, _), low, high in zip(claims, marks, marks[1:], strict=False):
        run = RUNS.find(db, run_id)
        spend = Spend(
            session=session.id,
            pool=session.pool,
            conversation=conversation,
            step=step,
            run=run_id,
            top_run=runs.top(db, run).id if run else "",
            input=round(usage.input * high) - round(usage.input * low),
            cached=round(usage.cached * high) - round(usage.cached * low),
            output=round(usage.output * high) - round(usage.output * low),
            cost=None if cost is None else cost * (high - low),
            at=db.now,
        )
        SPENDING.insert(db, spend)
