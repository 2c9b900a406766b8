"""How `gc sling` tells what it did."""

import json
from typing import Any

from gascity.work.sling import Slung


def lines(slung: Slung) -> list[str]:
    if slung.members is not None:
        return _batch(slung, slung.members)
    if slung.already:
        return [f"Bead {slung.bead} already routed to {slung.target} — skipping (idempotent)"]
    formula = f'formula "{slung.formula}"'
    if slung.method == "formula":
        return [f"Started workflow {slung.run} ({formula}) → {slung.target}"]
    said = [f"Created {slung.bead} — {_quoted(slung.created)}"] if slung.created else []
    if slung.convoy:
        said.append(f"Auto-convoy {slung.convoy}")
    if not slung.formula:
        return [*said, f"Slung {slung.bead} → {slung.target}"]
    if slung.graph:
        return [*said, f"Attached workflow {slung.run} ({formula}) to {slung.bead}"]
    return [
        *said,
        f"Attached wisp {slung.run} ({formula}) to {slung.bead}",
        f"Slung {slung.bead} (with {_which(slung)}) → {slung.target}",
    ]


def _batch(slung: Slung, members: list[Slung]) -> list[str]:
    ready = sum(not (member.skipped or member.already) for member in members)
    said = [f"Expanding convoy {slung.bead} ({len(members)} children, {ready} open)"]
    for member in members:
        if not member.routed:
            said += _passed_over(member)
        elif member.formula and member.graph:
            said.append(f"  {lines(member)[0]}")
        else:
            if member.formula:
                said.append(f"  Attached wisp {member.run} ({_which(member)}) → {member.bead}")
            said.append(f"  Slung {member.bead} → {member.target}")
    routed, already = sum(m.routed for m in members), sum(m.already for m in members)
    total = f"Slung {routed}/{len(members)} children of {slung.bead} → {slung.target}"
    return [*said, total + (f" ({already} already routed)" if already else "")]


def _passed_over(member: Slung) -> list[str]:
    if member.already:
        return [f"  Skipped {member.bead} — already routed to {member.target}"]
    return [f"  Skipped {member.bead} (status: {member.skipped})"] if member.skipped else []


def preview(slung: Slung) -> list[str]:
    said = ["Dry run:"]
    for each in slung.members or [slung]:
        what = f"a new bead {_quoted(each.created)}" if each.created else each.bead
        said += [f"  Would cancel run {run}" for run in each.replaced]
        if not each.routed:
            said += _passed_over(each)
        elif each.method == "formula":
            said.append(f'  Would start formula "{each.formula}" → {each.target}')
        elif each.formula:
            said.append(f"  Would run {_which(each)} on {what} → {each.target}")
        else:
            said.append(f"  Would sling {what} → {each.target}")
    return [*said, "No side effects executed (--dry-run)."]


def remarks(slung: Slung, dry_run: bool) -> list[str]:
    """What goes to stderr."""
    every = slung.members or [slung]
    return [
        *(f"Canceled {run}" for each in every for run in each.replaced if not dry_run),
        *(f"  Failed {each.bead}: {each.failure}" for each in every if each.failure),
    ]


def as_json(slung: Slung, dry_run: bool) -> dict[str, Any]:
    members = slung.members or []
    made_up = dry_run and (slung.created or slung.method == "formula")
    run = slung.run if slung.formula and not dry_run else ""
    optional = {
        "bead_id": "" if made_up else slung.bead,
        "formula": slung.formula,
        "workflow_id": run if slung.graph or slung.method == "formula" else "",
        "molecule_id": "" if slung.graph else run,
        "convoy_id": "" if dry_run else slung.convoy,
        "batch": members
        and {
            "container_type": "convoy",
            "total": len(members),
            "routed": sum(member.routed for member in members),
            "failed": sum(bool(member.failure) for member in members),
            "skipped": sum(bool(member.skipped or member.already) for member in members),
            "idempotent": sum(member.already for member in members),
        },
    }
    return {
        "success": not any(member.failure for member in members),
        "target": slung.target,
        "method": slung.method,
        "routed": slung.routed and not dry_run,
        "dry_run": dry_run,
        **{name: value for name, value in optional.items() if value},
    }


def _which(slung: Slung) -> str:
    return "default " * (slung.method == "default-on-formula") + f'formula "{slung.formula}"'


def _quoted(title: str) -> str:
    return json.dumps(title, ensure_ascii=False)
