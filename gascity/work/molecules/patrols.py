"""Patrols: a formula that an agent goes through again and again, one wisp for each cycle."""

import os
import re
from collections.abc import Mapping

from gascity.city.model import City
from gascity.errors import GasCityError
from gascity.formula.keys import FORMULA_NAME
from gascity.store import beads, keys
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.work import edit, targets
from gascity.work.molecules import hooks, pouring, progress
from gascity.work.molecules.hooks import Owner
from gascity.work.molecules.pouring import Order, Phase
from gascity.work.orders import lineage


def formula_for(owner: Owner, role: str) -> str:
    name = role or os.environ.get("GT_ROLE") or owner.name
    if name == "human":
        raise GasCityError("this is not inside a session; name a formula, or a role with --role")
    return f"mol-{re.split('[/.]', name.rstrip('/'))[-1]}-patrol"


def start(
    db: Db, city: City, owner: Owner, rig: str, formula: str, given: Mapping[str, str]
) -> str:
    """Hook a new cycle in place of any earlier one. Returns its id."""
    earlier = [root for root in hooks.molecules_on_hook(db, owner) if keys.PATROL in root.metadata]
    agent = city.agents.get(owner.name)
    known = targets.binding_variables(agent) if agent else {}
    inherited = {name: value for name, value in known.items() if name not in given}
    order = Order(formula, agent.rig if agent else rig, Phase.VAPOR, given, inherited)
    cycle = _open(db, city, owner, order)
    for root in earlier:
        _close(db, root.id, f"replaced by {cycle}")
    return cycle


def report(db: Db, city: City, owner: Owner, summary: str, audit: str) -> tuple[str, str]:
    """Close the current cycle and hook the next, with the same variables. Returns both ids.

    One that an order started has no next, since each firing would add another endless patrol.
    """
    if not summary.strip():
        raise GasCityError("--summary is empty; say what the patrol found")
    own = [progress.root_of(db, bead) for bead in hooks.in_hand(db, owner)]
    hooked = [r for r in (*own, *hooks.molecules_on_hook(db, owner)) if r.status != beads.CLOSED]
    patrols = [root for root in hooked if keys.PATROL in root.metadata]
    root = next(iter(patrols or [r for r in own if _is_slung_patrol(r)]), None)
    if root is None:
        raise GasCityError(
            f"{owner.name} has no patrol on its hook; start one with `gt patrol new`"
        )
    lines = [root.notes, f"Patrol report: {summary}", audit and f"Steps: {audit}"]
    root.notes = "\n".join(filter(None, lines))
    edit.save(db, root)
    formula = root.text(keys.PATROL) or root.text(FORMULA_NAME)
    order = Order(formula, root.rig, Phase.VAPOR, inherited=targets.variables_of(root))
    # The next comes first, since ending a run stops those of its sessions that hold nothing else.
    cycle = "" if lineage.behind_bead(db, root.id) else _open(db, city, owner, order)
    _close(db, root.id, summary)
    return root.id, cycle


def _is_slung_patrol(root: Bead) -> bool:
    """A molecule that works a bead is not one to do again."""
    molecule = FORMULA_NAME in root.metadata and root.status != beads.CLOSED
    return molecule and keys.INPUT_CONVOY not in root.metadata


def _open(db: Db, city: City, owner: Owner, order: Order) -> str:
    poured = pouring.pour(db, city, order)
    if poured.others:
        raise GasCityError(f'"{order.proto}" is a compound; a patrol is one formula')
    root = beads.get(db, poured.root)
    root.metadata[keys.PATROL] = order.proto
    hooks.hook(db, root, owner)
    return root.id


def _close(db: Db, root_id: str, reason: str) -> None:
    if progress.is_poured(db, root_id):
        hooks.wind_up(db, root_id, reason)
        edit.close(db, beads.get(db, root_id), reason, force=True)
    else:
        hooks.pass_bead(db, beads.get(db, root_id), reason)
