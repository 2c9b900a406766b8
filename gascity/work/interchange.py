"""Brings a beads JSONL file into the store.

An import is history, not news: it fires no `bead.*` event, so no order or hook runs for old beads.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from gascity.city.scopes import Scope
from gascity.errors import GasCityError
from gascity.store import archive, beads, comments, dependencies, events
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, STEPS
from gascity.work import bead_lines, demand, links
from gascity.work.bead_lines import Line


@dataclass
class Report:
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    """Here already, and no older than the file's, or part of a run."""
    skipped: int = 0
    """Records that are not beads."""
    dangling: int = 0
    """Dependencies on beads that are neither in the file nor in the store."""
    ready: list[str] = field(default_factory=list)
    """Agents will start on these."""
    left_alone: list[str] = field(default_factory=list)
    """Addressed to an agent, but in progress elsewhere or deferred to a later date."""


class Import:
    def __init__(self, db: Db, scopes: list[Scope], home: Scope, agents: Collection[str]) -> None:
        self._db, self._home, self._agents = db, home, agents
        self._scopes = sorted(scopes, key=lambda scope: -len(scope.prefix))
        self._report = Report()
        self._lines: dict[str, int] = {}
        self._dependents: list[str] = []
        self._unseen_targets: list[str] = []
        self._addressed: list[str] = []
        self._updated: list[str] = []

    def run(self, name: str, lines: Iterable[bytes]) -> Report:
        """If this raises, the transaction must not commit."""
        for number, raw in enumerate(lines, 1):
            try:
                if raw.strip(b" \t\r\n\xef\xbb\xbf"):
                    self._take(bead_lines.parse(raw), number)
            except (GasCityError, UnicodeEncodeError) as error:
                why = error if isinstance(error, GasCityError) else "its text is not valid Unicode"
                raise GasCityError(f"{name}, line {number}: {why} (nothing was imported)") from None
        if loop := links.find_cycle(self._db, self._dependents, dependencies.BLOCKS):
            raise GasCityError(
                f"{name}, line {max(self._lines.get(bead, 0) for bead in loop)}: its dependencies "
                f"make a cycle: {links.spell_cycle(loop)} (nothing was imported)"
            )
        report = self._report
        report.dangling = sum(not beads.exists(self._db, t) for t in self._unseen_targets)
        self._offer()
        if report.created or report.updated:
            counts = {"created": report.created, "updated": report.updated}
            events.emit(self._db, "import.completed", message=name, payload=counts)
        return report

    def _take(self, line: Line | None, number: int) -> None:
        if line is None:
            self._report.skipped += 1
            return
        db, bead = self._db, line.bead
        bead.id = bead.id or beads.new_ids(db, self._home.prefix)[0]
        if self._lines.setdefault(bead.id, number) != number:
            raise GasCityError(f"{bead.id} is also on line {self._lines[bead.id]}")
        if old := beads.find(db, bead.id):
            if not self._supersedes(bead, old):
                self._report.unchanged += 1
                return
            bead.rig, bead.created_at = old.rig, old.created_at
            beads.overwrite(db, old, bead)
            known = comments.on(db, bead.id)
            line.comments = [comment for comment in line.comments if comment not in known]
            self._report.updated += 1
            self._updated.append(bead.id)
        else:
            own = (scope for scope in self._scopes if bead.id.startswith(f"{scope.prefix}-"))
            bead.rig = next(own, self._home).rig
            bead.created_at = bead.created_at or bead.updated_at or db.now
            bead.updated_at = bead.updated_at or bead.created_at
            beads.restore(db, bead)
            self._report.created += 1
        beads.admit_status(db, bead.status)
        comments.insert(db, bead.id, line.comments)
        if line.spellings or old:
            archive.keep_spellings(db, bead, line.spellings)
        for edge in line.edges:
            edge.bead = bead.id
            if edge.target not in self._lines:
                self._unseen_targets.append(edge.target)
        if line.edges:
            dependencies.add(db, line.edges)
            self._dependents.append(bead.id)
        if bead.status != beads.CLOSED and demand.addressee(bead):
            self._addressed.append(bead.id)

    def _supersedes(self, bead: Bead, old: Bead) -> bool:
        if bead.created_at and abs(bead.created_at - old.created_at) >= 1:
            raise GasCityError(
                f'{bead.id} is the id of another bead in this city ("{old.title[:60]}")'
            )
        in_run = STEPS.find(self._db, bead.id) or RUNS.find(self._db, bead.id)
        return bead.updated_at > old.updated_at and not in_run

    def _offer(self) -> None:
        """Only now is every blocker in the store."""
        db = self._db
        freed = [held for bead_id in self._updated for held in dependencies.held_up_by(db, bead_id)]
        for bead_id in dict.fromkeys([*self._addressed, *freed]):
            bead = beads.get(db, bead_id)
            if STEPS.find(db, bead_id) or bead_id not in self._lines:
                demand.refresh(db, bead)
            elif bead.status == beads.IN_PROGRESS or beads.deferred_until(bead) > db.now:
                beads.make_dormant(db, bead)  # Its agent may be added to the city only later.
                if self._is_wanted(bead):
                    self._report.left_alone.append(bead_id)
            elif self._is_wanted(bead):
                demand.refresh(db, bead)
                self._report.ready.append(bead_id)

    def _is_wanted(self, bead: Bead) -> bool:
        """It goes by the agents' names, since a city that has never run has no pools yet."""
        name = demand.addressee(bead)
        qualified = f"{bead.rig}/{name.removeprefix(f'{bead.rig}/')}" if bead.rig else name
        return (
            qualified in self._agents
            and qualified.rpartition("/")[0] == bead.rig
            and bead.type not in beads.NOT_WORK
            and bead.status in (beads.OPEN, beads.HOOKED, beads.IN_PROGRESS)
            and not dependencies.blockers(self._db, bead.id, planned=False)
        )
