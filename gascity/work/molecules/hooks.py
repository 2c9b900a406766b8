"""What is on someone's hook, and putting it there."""

import os
from dataclasses import dataclass

from gascity.engine.dispatch import offered
from gascity.engine.node import Kind, Outcome
from gascity.errors import GasCityError
from gascity.formula.keys import FORMULA_NAME
from gascity.store import beads, dependencies, events, keys, molecules, pools, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.runs import RUNS, STEPS, StepRow
from gascity.store.sessions import SESSIONS, Session
from gascity.work import claim, demand, edit
from gascity.work.molecules import progress


@dataclass(frozen=True)
class Owner:
    """Whose hook it is."""

    name: str
    """An agent's name if there is one, since a hook outlasts its sessions."""
    session: Session | None = None


def caller(db: Db) -> Owner:
    session = SESSIONS.find(db, os.environ.get("GC_SESSION_ID", ""))
    if session and session.ended_at is None and session.pool not in pools.OWN:
        return Owner(session.pool, session)
    return Owner(os.environ.get("BEADS_ACTOR") or os.environ.get("GC_AGENT") or "human")


def on_hook(db: Db, owner: Owner) -> list[Bead]:
    """What its session holds, then what is hooked or begun, then molecules that wait for it."""
    session = owner.session
    found = [beads.get(db, step.id) for step in runs.held_by(db, session.id)] if session else []
    for name in dict.fromkeys([session.name if session else owner.name, owner.name]):
        for bead in molecules.assigned_to(db, name):
            step = STEPS.find(db, bead.id)
            anothers = session and step and step.holder not in ("", session.id)
            waiting = FORMULA_NAME in bead.metadata and not dependencies.blockers(
                db, bead.id, planned=False
            )
            if (bead.status != beads.OPEN or waiting) and not anothers:
                found.append(bead)
    return list({bead.id: bead for bead in found}.values())


def in_hand(db: Db, owner: Owner) -> list[Bead]:
    """What it is working, or has just closed. Work that only waits on its agent's hook is not.

    Whoever has never been given a step can only mean what is on the hook.
    """
    session, hooked = owner.session, on_hook(db, owner)
    if session is None or not RUNS.find(db, session.run):
        return hooked

    def is_own(bead: Bead) -> bool:
        if (step := STEPS.find(db, bead.id)) and not step.outcome:
            return step.holder == session.id
        return (bead.status, bead.assignee) == (beads.IN_PROGRESS, session.name)

    return list(filter(is_own, hooked)) or [beads.get(db, session.run)]


def molecules_on_hook(db: Db, owner: Owner) -> list[Bead]:
    roots = (progress.root_of(db, bead) for bead in on_hook(db, owner))
    return list({root.id: root for root in roots if FORMULA_NAME in root.metadata}.values())


def followed_by(db: Db, owner: Owner) -> list[Bead]:
    """Its molecules, or else the one whose step its session closed last, if that has more."""
    found = molecules_on_hook(db, owner)
    run = RUNS.find(db, owner.session.run) if owner.session and not found else None
    if run and not run.outcome and progress.is_poured(db, run.id):
        return [beads.get(db, run.id)]
    return found


def hook(db: Db, bead: Bead, owner: Owner, *, force: bool = False) -> None:
    """A session that hooks work for itself holds it, so that no other is launched for it."""
    step, session = STEPS.find(db, bead.id), owner.session
    if bead.status == beads.CLOSED:
        raise GasCityError(f"{bead.id} is closed; reopen it first")
    if step and step.id != step.run:
        raise GasCityError(f"{bead.id} is a step; hook its molecule, {step.run}")
    poured = progress.is_poured(db, bead.id)
    if not (poured or demand.is_work(bead)):
        raise GasCityError(f"{bead.id} is a {bead.type}, which no agent works")
    if pools.POOLS.find(db, owner.name) and not pools.resolve(db, owner.name, bead.rig):
        raise GasCityError(f"{bead.id} is in another scope than {owner.name}")
    if step and session and step.holder == session.id:
        return
    theirs = bead.assignee not in ("", owner.name, session.name if session else "")
    if (theirs or (step and step.holder)) and not force:
        raise GasCityError(f"{bead.id} is with {bead.assignee}; use --force to take it away")
    # A poured root stays open: it is its steps that are worked.
    bead.assignee, bead.status = owner.name, beads.OPEN if poured else beads.HOOKED
    edit.save(db, bead)
    if session and poured:
        _reserve_steps(db, bead.id, session)
    elif session and (step := STEPS.find(db, bead.id)) and step.pool == session.pool:
        _hold(db, step, session)


def unhook(db: Db, bead: Bead) -> None:
    bead.assignee, bead.status = "", beads.OPEN
    bead.metadata.pop(keys.ROUTED_TO, None)
    edit.save(db, bead)


def attach(db: Db, bead: Bead, molecule: Bead) -> None:
    if FORMULA_NAME not in molecule.metadata or bead.id == molecule.id:
        raise GasCityError(f"{molecule.id} is not a molecule that {bead.id} can have attached")
    if (old := bead.text(keys.ATTACHED_MOLECULE)) not in ("", molecule.id):
        raise GasCityError(f"{bead.id} has {old} attached; first run `gt mol detach {bead.id}`")
    bead.metadata[keys.ATTACHED_MOLECULE] = molecule.id
    bead.metadata[keys.ATTACHED_AT] = events.timestamp(db.now)
    edit.save(db, bead)


def detach(db: Db, bead: Bead) -> str:
    """Returns the molecule that was attached, if one was. It stays as it is."""
    bead.metadata.pop(keys.ATTACHED_AT, None)
    molecule = str(bead.metadata.pop(keys.ATTACHED_MOLECULE, ""))
    edit.save(db, bead)
    return molecule


def pass_bead(db: Db, bead: Bead, reason: str) -> None:
    if bead.status != beads.CLOSED:
        bead.metadata.setdefault(keys.OUTCOME, Outcome.PASS)
        edit.close(db, bead, reason, force=True)


def wind_up(db: Db, root_id: str, reason: str) -> None:
    """Close the open steps of a poured molecule: as passed if begun, and otherwise as skipped.

    Gates, commands, teardown and what another session holds are left to the run.
    """
    for step in runs.steps_of(db, root_id):
        free = step.holder in ("", db.session) and not (step.result or step.outcome)
        if free and step.kind is Kind.WORK and not (step.command or step.teardown or step.owner):
            bead = beads.get(db, step.id)
            if bead.status == beads.OPEN:
                bead.metadata[keys.OUTCOME] = Outcome.SKIPPED
            pass_bead(db, bead, reason)
        elif free and step.holder:
            pass_bead(db, beads.get(db, step.id), reason)
    progress.catch_up(db, root_id)


def _reserve_steps(db: Db, root_id: str, session: Session) -> None:
    """A step that is assigned to a live session waits for it, and then goes to its agent."""
    for step in runs.steps_of(db, root_id):
        if step.pool == session.pool and not (step.holder or step.result or step.outcome):
            bead = beads.get(db, step.id)
            bead.assignee = session.name
            edit.save(db, bead)
    progress.catch_up(db, root_id)
    for step in runs.steps_of(db, root_id):
        if offered(step) == session.pool and not step.holder:
            _hold(db, step, session)
            return


def _hold(db: Db, step: StepRow, session: Session) -> None:
    """Until it has read the step, its exit hands that to a new session instead of judging it."""
    home = session.run, session.lane
    claim.hold(db, step, session, told=False)
    if session.confined:  # The tree that it stands in has to stay for as long as it does.
        SESSIONS.update(db, session, run=home[0], lane=home[1])
