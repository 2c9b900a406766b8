"""Keeps a standing session that will not stay up from being started for ever."""

import zlib
from dataclasses import asdict, dataclass, field

from gascity.city.model import Agent
from gascity.store import events, settings
from gascity.store.database import Db
from gascity.store.sessions import Session
from gascity.work.limits import Refusal

MOST_FAILURES, WINDOW = 5, 3600
FIRST_BACK_OFF = 0.5
_RECORDS = "restarts"


@dataclass
class _Record:
    setup: int = 0
    """A checksum of the agent's settings, since an edit may be the cure."""
    failures: list[float] = field(default_factory=list)
    why: str = ""


def key_of(session: Session) -> str:
    """A pool's standing sessions come and go under new names, so they are counted together."""
    return session.alias or session.pool


def hindrance(db: Db, key: str, agent: Agent) -> Refusal | None:
    record = _records(db).get(key)
    if record is None or not record.failures or record.setup != _checksum(agent):
        return None
    if len(record.failures) >= MOST_FAILURES:
        return Refusal(_quarantine(key, record), lasting=True)
    until = record.failures[-1] + FIRST_BACK_OFF * 2 ** (len(record.failures) - 1)
    return Refusal(f"{key} is about to be restarted", until=until) if until > db.now else None


def starting(db: Db, key: str, agent: Agent) -> None:
    records = _records(db)
    if key not in records or records[key].setup != _checksum(agent):
        _save(db, records | {key: _Record(_checksum(agent))})


def failed(db: Db, key: str, why: str) -> None:
    records = _records(db)
    record = records.setdefault(key, _Record())
    record.failures = [*(at for at in record.failures if at > db.now - WINDOW), db.now]
    record.why = why
    _save(db, records)
    if len(record.failures) == MOST_FAILURES:
        events.emit(db, "session.quarantined", key, message=_quarantine(key, record))


def pardon(db: Db, key: str) -> None:
    records = _records(db)
    if key in records:
        records[key].failures = []
        _save(db, records)


def quarantined(db: Db) -> dict[str, str]:
    """What to tell the user, by the name of each session or pool that is no longer restarted."""
    return {
        key: _quarantine(key, record)
        for key, record in _records(db).items()
        if len(record.failures) >= MOST_FAILURES
    }


def _quarantine(key: str, record: _Record) -> str:
    return (
        f"{key} is no longer restarted, after {MOST_FAILURES} failures within an hour "
        f"(the last: {record.why}); mend it, then run `gc session wake {key}`"
    )


def _checksum(agent: Agent) -> int:
    return zlib.crc32(ascii(agent).encode())


def _records(db: Db) -> dict[str, _Record]:
    return {key: _Record(**stored) for key, stored in settings.get(db, _RECORDS, {}).items()}


def _save(db: Db, records: dict[str, _Record]) -> None:
    settings.put(db, _RECORDS, {key: asdict(record) for key, record in records.items()})
