"""`bd mol wisp`."""

from typing import Annotated

from typer import Argument, Option

from gascity import durations
from gascity.cli import bead_views, molecule_views, place, rehearsal
from gascity.cli.implied import app_with_default
from gascity.cli.output import JsonFlag, print_json, say
from gascity.cli.rehearsal import DryRun
from gascity.cli.variables import VarOption, parse_variables
from gascity.store import molecules
from gascity.work.molecules import burning

app = app_with_default(
    "Make, list and clear away wisps.\n\nExample: bd mol wisp mol-witness-patrol --root-only",
    lambda args: "create",
)
app.info.context_settings = {"ignore_unknown_options": True}  # They are those of `create`.


@app.command()
def create(
    proto: Annotated[str, Argument(help="A proto, or a formula's name.")],
    var: VarOption = None,
    root_only: Annotated[bool, Option("--root-only", help="Even with `pour = true`.")] = False,
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Make a wisp: one bead with a checklist, unless the formula has `pour = true`.

    Example: bd mol wisp mol-polecat-work --var issue=web-a1b
    """
    from gascity.work.molecules import pouring
    from gascity.work.molecules.pouring import Order, Phase

    phase = Phase.ROOT_ONLY if root_only else Phase.VAPOR
    city, order = place.city(), Order(proto, place.scope().rig, phase, parse_variables(var))
    with rehearsal.writing(dry_run) as db:
        poured = pouring.pour(db, city, order)
    molecule_views.print_poured(poured, "vapor", dry_run, as_json)


@app.command("list")
def list_(
    everything: Annotated[bool, Option("--all", help="Closed ones too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List this rig's wisps.

    Example: bd mol wisp list --all
    """
    rig = place.scope().rig
    with place.reading() as db:
        found = molecules.wisps(db, rig, closed=everything)
    if as_json:
        print_json({"wisps": [wisp.as_json() for wisp in found], "count": len(found)})
    else:
        bead_views.print_beads(found, "No wisps.")


@app.command("gc")
def collect(
    age: Annotated[str, Option(help="Untouched for this long.")] = "1h",
    closed: Annotated[bool, Option("--closed", help="Closed ones instead, of any age.")] = False,
    everything: Annotated[bool, Option("--all", help="Closed ones of that age too.")] = False,
    force: Annotated[bool, Option("--force", "-f", help="Delete them; else only list.")] = False,
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete the wisps that were made and never given to anyone.

    Example: bd mol wisp gc --age 24h --force
    """
    rig, dry_run = place.scope().rig, dry_run or not force
    with rehearsal.writing(dry_run) as db:
        stale = burning.stale(db, rig, durations.seconds(age), closed=closed, old_closed=everything)
        ids = [burning.burn(db, wisp).root.id for wisp in stale]
    if as_json:
        print_json({"cleaned_ids": ids, "cleaned_count": len(ids), "dry_run": dry_run})
    else:
        say(
            " ".join(
                [f"{'--force would delete' if dry_run else 'Deleted'} {len(ids)} wisp(s)", *ids]
            )
        )
