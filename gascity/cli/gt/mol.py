from typing import Annotated

from typer import Argument

from gascity.cli import place
from gascity.cli.output import command_app, say
from gascity.cli.variables import VarOption, parse_variables
from gascity.errors import GasCityError
from gascity.formula.variables import ISSUE
from gascity.store import beads
from gascity.work.molecules import hooks, pouring, protos
from gascity.work.molecules.pouring import Order, Phase

app = command_app("Pin molecules to beads.\n\nExample: gt mol attach web-a1b web-c2d")


@app.command()
def attach(
    first: Annotated[str, Argument(metavar="[BEAD]", help="If not the one on your hook.")],
    second: Annotated[str, Argument(metavar="MOLECULE", help="Or a proto to make a wisp of.")] = "",
    var: VarOption = None,
) -> None:
    """Pin a molecule to a bead. `gt prime` then shows its checklist with the bead.

    Example: gt mol attach web-a1b mol-polecat-work
    """
    city, name, given = place.city(), second or first, parse_variables(var)
    with place.writing() as db:
        own = (b for b in hooks.in_hand(db, hooks.caller(db)) if b.status != beads.CLOSED)
        hooked = [beads.get(db, first)] if second else list(own)
        if not hooked:
            raise GasCityError("nothing is on your hook; name the bead before the molecule")
        bead = hooked[0]
        if not protos.is_instance(db, name):
            order = Order(name, bead.rig, Phase.VAPOR, {ISSUE: bead.id} | given)
            name = pouring.pour(db, city, order).root
        elif given:
            raise GasCityError(f"--var comes too late for {name}, which has been made already")
        hooks.attach(db, bead, beads.get(db, name))
    say(f"Attached {name} to {bead.id}")


@app.command()
def detach(bead: str) -> None:
    """Unpin a bead's molecule, which stays as it is.

    Example: gt mol detach web-a1b
    """
    with place.writing() as db:
        molecule = hooks.detach(db, beads.get(db, bead))
    say(f"Detached {molecule} from {bead}" if molecule else f"{bead} has no molecule attached")
