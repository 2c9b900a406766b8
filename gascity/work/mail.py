"""Mail between people, agents and sessions. A message is never work, so it starts no agent."""

import os
import re
from collections.abc import Callable, Iterable, Sequence

from gascity.errors import GasCityError, NotFoundError, did_you_mean
from gascity.store import beads, events, messages, pools, sessions
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.messages import READ, REPLY_TO, THREAD
from gascity.store.sessions import SESSIONS, Mode, Session
from gascity.work import edit

HUMAN = "human"
NUDGE_REQUESTED = "session.nudge_requested"
PROMPT_MESSAGES, PROMPT_BODY, LINE = 10, 1000, 120
"""How many messages a prompt carries, and how many characters of a body and of a subject."""

Configured = Callable[[], Iterable[str]]
"""Gives the configuration's agents. It is slow, so it is asked only for a name the store lacks."""


def own_names() -> list[str]:
    """The mailboxes of whoever runs this command: a session has its own and its agent's."""
    names = (os.environ.get("BEADS_ACTOR"), os.environ.get("GC_TEMPLATE"))
    return list(dict.fromkeys(filter(None, names))) or [HUMAN]


def mailboxes(db: Db, name: str, rig: str, configured: Configured) -> list[str]:
    """The mailbox that `name` means to someone in `rig` and, for a session, its agent's too."""
    name = name.strip().rstrip("/")
    if name == HUMAN:
        return [HUMAN]
    known = [pool.name for pool in pools.every(db) if pool.name not in pools.OWN]
    if agent := _agent(name, rig, known):
        return [agent]
    if session := _session(db, name):
        return list(dict.fromkeys([session.name, session.pool]))
    known += configured()
    if agent := _agent(name, rig, known):
        return [agent]
    valid = [HUMAN, *known, *(session.name for session in sessions.live(db))]
    raise NotFoundError(f'no agent or session "{name}"' + did_you_mean(name, valid))


def everyone(db: Db, sender: str) -> list[str]:
    """The live sessions of agents, other than the sender."""
    live = (s for s in sessions.live(db) if s.mode not in (Mode.CHECK, Mode.COMMAND))
    return list(dict.fromkeys(s.name for s in live if s.name != sender))


def send(
    db: Db, prefix: str, sender: str, to: str, subject: str, body: str, answers: Bead | None = None
) -> Bead:
    """Mail for a session that has ended goes to its agent, since nobody else would read it."""
    if answers and not subject.strip():
        subject = "Re: " + answers.title.removeprefix("Re: ")
    if not (subject := subject.strip() or body.strip().partition("\n")[0][:LINE]):
        raise GasCityError("a message needs a subject or a body")
    session = SESSIONS.first(db, "WHERE name = ? ORDER BY started_at DESC", to)
    if session and session.ended_at is not None and not pools.POOLS.find(db, to):
        to = session.pool
    (message_id,) = beads.new_ids(db, prefix)
    thread = (messages.tag(answers, THREAD) or answers.id) if answers else message_id
    message = Bead(
        id=message_id,
        rig="",
        type=messages.TYPE,
        title=subject,
        description=body,
        assignee=to,
        created_by=sender,
        ephemeral=True,
        labels=[THREAD + thread, *([REPLY_TO + answers.id] if answers else [])],
    )
    edit.create(db, message)
    _announce(db, "mail.replied" if answers else "mail.sent", message)
    return message


def notify(db: Db, message: Bead) -> None:
    """Ask for the recipient to be given a turn. A person has no session to nudge."""
    if message.assignee != HUMAN:
        text = (
            f"You have mail from {_line(message.created_by)}: {_line(message.title)}. "
            f"Read it with `gc mail read {message.id}`."
        )
        events.emit(db, NUDGE_REQUESTED, message.assignee, message=text)


def mark(db: Db, message_id: str, event_type: str, *, read: bool) -> Bead:
    message = messages.get(db, message_id)
    if (READ in message.labels) != read:
        message.labels = [x for x in message.labels if x != READ] + [READ] * read
        edit.save(db, message)
        _announce(db, event_type, message)
    return message


def put_away(db: Db, message_id: str, how: str) -> bool:
    """Close a message as `archived` or `deleted`. False if it was closed already."""
    message = messages.get(db, message_id)
    if message.status == beads.CLOSED:
        return False
    edit.close(db, message, how, force=True)
    _announce(db, f"mail.{how}", message)
    return True


def for_prompt(db: Db, names: Sequence[str]) -> str:
    """The oldest unread mail of these mailboxes, for an agent's next prompt. It stays unread."""
    unread = messages.addressed_to(db, names, limit=PROMPT_MESSAGES)
    if not unread:
        return ""
    total = messages.count(db, names)
    parts = [
        f"You have {total} unread message(s). `gc mail read ID` shows one in full and marks it "
        "read, and `gc mail reply ID -m TEXT` answers it."
    ]
    for message in unread:
        body = _clip(message.description.strip(), PROMPT_BODY)
        heading = f"{message.id} from {_line(message.created_by)}: {_line(message.title)}"
        # Quoted, so that a body cannot pass for the words around it.
        parts.append("\n".join([heading, *(f"> {row}" for row in body.splitlines())]))
    if total > len(unread):
        parts.append(f"`gc mail inbox` lists the other {total - len(unread)}.")
    return "\n\n".join(parts)


def _agent(name: str, rig: str, agents: Sequence[str]) -> str:
    """An agent's binding may be left out, as in `mayor` for `town.mayor`, if only one fits."""
    for wanted in (f"{rig}/{name}", name):
        if wanted in agents:
            return wanted
        unbound = {agent for agent in agents if re.sub(r"[^/.]+\.(?=[^/]*$)", "", agent) == wanted}
        if len(unbound) == 1:
            return unbound.pop()
    return ""


def _session(db: Db, name: str) -> Session | None:
    by_name = SESSIONS.first(db, "WHERE name = ? ORDER BY started_at DESC", name)
    return by_name or SESSIONS.find(db, name)


def _announce(db: Db, event_type: str, message: Bead) -> None:
    payload = {"message": messages.as_json(message)}
    events.emit(db, event_type, message.id, message=message.assignee, payload=payload)


def _clip(text: str, length: int) -> str:
    clipped = text if len(text) <= length else text[:length] + " [...]"
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", clipped)


def _line(text: str) -> str:
    return " ".join(_clip(text, LINE).split())
