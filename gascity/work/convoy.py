"""Making convoys, adding to them and landing them."""

from collections.abc import Sequence

from gascity.errors import GasCityError, NotFoundError, did_you_mean
from gascity.store import beads, convoys, dependencies, events
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.dependencies import Edge
from gascity.work import edit, links

FIELDS = {"owner": "convoy.owner", "merge": "convoy.merge", "target": "target"}
"""What a convoy records for packs to read, and under which metadata key."""


def get(db: Db, convoy_id: str) -> Bead:
    bead = beads.find(db, convoy_id)
    if bead is None:
        known = [convoy.id for convoy in convoys.unclosed(db)]
        raise NotFoundError(f'no convoy "{convoy_id}"' + did_you_mean(convoy_id, known))
    if bead.type != convoys.TYPE:
        around = [convoy.id for convoy in convoys.tracking(db, convoy_id)]
        raise NotFoundError(
            f"{convoy_id} is a {bead.type}, not a convoy" + did_you_mean(convoy_id, around)
        )
    return bead


def create(db: Db, convoy: Bead, members: Sequence[str]) -> None:
    edit.create(db, convoy)
    events.emit(db, "convoy.created", convoy.id, message=convoy.title)
    add(db, convoy.id, members)


def add(db: Db, convoy_id: str, members: Sequence[str]) -> None:
    if get(db, convoy_id).status == beads.CLOSED:
        raise GasCityError(f"convoy {convoy_id} is closed; first run `bd reopen {convoy_id}`")
    links.link(db, *(Edge(convoy_id, member, dependencies.TRACKS) for member in members))


def permit_landing(db: Db, convoy: Bead, *, force: bool) -> None:
    if convoys.OWNED not in convoy.labels:
        raise GasCityError(
            f"convoy {convoy.id} is not owned, and closes with its last member; "
            f"to close it now, use `gc convoy close {convoy.id}`"
        )
    unfinished = [m.id for m in convoys.members(db, convoy.id) if m.status != beads.CLOSED]
    if unfinished and not force:
        raise GasCityError(
            f"convoy {convoy.id} has {len(unfinished)} open member(s): "
            f"{', '.join(unfinished[:10])}; use --force to land it anyway"
        )


def sweep(db: Db) -> list[Bead]:
    """Close the convoys whose members had all closed before they joined."""
    due = [convoy for convoy in convoys.unclosed(db) if convoys.is_due(db, convoy)]
    for convoy in due:
        links.close_if_complete(db, convoy.id)
    return due
