"""Getting rid of a molecule: without a trace, or leaving a digest."""

from dataclasses import dataclass

from gascity.engine.node import Outcome
from gascity.errors import GasCityError
from gascity.formula.keys import FORMULA_NAME
from gascity.store import beads, keys, molecules, pruning, runs
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.protos import PROTOS
from gascity.store.runs import RUNS, STEPS
from gascity.work import demand, edit, halt, removal
from gascity.work.molecules import hooks, progress


@dataclass(frozen=True)
class Ashes:
    root: Bead
    beads: list[Bead]
    deleted: bool
    """If not, a session or its work may need it. It has ended, and expires as a wisp."""


def burn(db: Db, root: Bead) -> Ashes:
    if PROTOS.find(db, root.id):
        from gascity.work.molecules import protos  # It brings the compiler.

        doomed = protos.beads_of(db, root.id)
        protos.discard(db, root.id)
        return Ashes(root, doomed, deleted=True)
    _require_molecule(db, root)
    family = _family(db, root.id)
    ids = [step.id for run in family for step in runs.steps_of(db, run) if not step.hidden]
    doomed = list(beads.by_id(db, list(dict.fromkeys([*family, *ids]))).values())
    if molecules.is_in_use(db, family) or molecules.may_hold_work(db, family):
        for bead in doomed:
            bead.ephemeral = True
            edit.save(db, bead)
        _end(db, beads.get(db, root.id))
        return Ashes(root, doomed, deleted=False)
    for run in filter(None, (RUNS.find(db, each) for each in family)):
        for step in runs.steps_of(db, run.id):
            if step.pool and not step.outcome:
                runs.report(db, step, pool="")  # So that its activity returns.
        runs.stir(db, run.id)
    removal.delete(db, doomed)
    return Ashes(root, doomed, deleted=True)


def squash(db: Db, root: Bead, prefix: str, summary: str, *, keep: bool) -> tuple[Bead, Ashes]:
    """Close a molecule and file a lasting digest of it. A wisp is then burned, unless `keep`."""
    if PROTOS.find(db, root.id):
        raise GasCityError(f"{root.id} is a proto, which has nothing to digest")
    _require_molecule(db, root)
    progress.catch_up(db, root.id)
    steps = [bead for bead, _ in progress.of(db, root).steps]
    if unfinished := [bead.id for bead in steps if bead.status != beads.CLOSED]:
        raise GasCityError(
            f"{root.id} has open steps: {', '.join(unfinished[:10])}; close them, or burn it"
        )
    edit.close(db, beads.get(db, root.id), "squashed")
    entries = (
        "\n  ".join(filter(None, [f"- {bead.title}", bead.close_reason, bead.notes]))
        for bead in (root, *steps)
    )
    digest = Bead(
        id=beads.new_ids(db, prefix)[0],
        rig=root.rig,
        title=f"Digest: {root.title}",
        description=summary or "\n".join(entries),
        status=beads.CLOSED,
        closed_at=db.now,
        close_reason=f"squashed from {root.id}",
        labels=["digest"],
    )
    edit.create(db, digest)
    if root.ephemeral and not keep:
        return digest, burn(db, beads.get(db, root.id))
    return digest, Ashes(root, [root, *steps], deleted=False)


def stale(db: Db, rig: str, age: float, *, closed: bool, old_closed: bool) -> list[Bead]:
    """The wisps that nobody has, or has touched for `age`. With `closed`, the closed ones.

    Never one that is still wanted, or that may be all that points to a branch.
    """
    found = []
    for wisp in molecules.wisps(db, rig, closed=closed or old_closed):
        run, family = RUNS.find(db, wisp.id), _family(db, wisp.id)
        if (run and run.parent) or molecules.is_in_use(db, family):
            continue
        own = [wisp, *(bead for bead, _ in progress.of(db, wisp).steps)]
        old = all(db.now - bead.updated_at >= age for bead in own)
        if wisp.status == beads.CLOSED:
            wanted = closed or (old_closed and old)
        else:
            wanted = old and not (
                closed or demand.addressee(wisp) or molecules.is_attached(db, wisp)
            )
        ids = [bead.id for bead in own]
        if wanted and not (molecules.may_hold_work(db, family) or pruning.still_wanted(db, ids)):
            found.append(wisp)
    return found


def _require_molecule(db: Db, root: Bead) -> None:
    run = RUNS.find(db, root.id)
    if around := root.text(keys.ROOT_BEAD_ID) or (run and run.parent):
        raise GasCityError(f"{root.id} is part of molecule {around}; name that instead")
    wisp = root.ephemeral and root.type not in ("session", "message")
    if not (wisp or FORMULA_NAME in root.metadata or root.type == "molecule"):
        raise GasCityError(f"{root.id} is not a molecule; `bd delete` removes other beads")


def _family(db: Db, root_id: str) -> list[str]:
    family = [root_id]
    for run_id in family:
        family += [child.id for child in runs.children(db, run_id)]
    return family


def _end(db: Db, root: Bead) -> None:
    """Burning is how packs' agents finish their own wisp, so it must not end their session."""
    run, step = RUNS.find(db, root.id), STEPS.find(db, root.id)
    if run is None or run.outcome or root.status == beads.CLOSED:
        return
    if step and db.session and step.holder in ("", db.session):
        hooks.pass_bead(db, root, "burned")
        return
    if step:
        halt.halt_run(db, run)
        root.metadata[keys.OUTCOME] = Outcome.CANCELED
    elif db.session:
        hooks.wind_up(db, root.id, "burned")
    edit.close(db, root, "burned", force=True)
