from typing import Annotated

import typer

from gascity.cli import place
from gascity.cli.gc.gate import approve, list_gates
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.store import definitions
from gascity.store.database import Db
from gascity.work.gates import decisions

app = command_app("Gates, as the beads tool has them. See also `gc gate`.\n\nExample: bd gate list")
app.command("resolve")(approve)
app.command("close")(approve)

TypeOption = Annotated[str, typer.Option("--type", "-t", help="Only this type: timer, gh, ...")]


@app.command("list")
def list_(type_: TypeOption = "", as_json: JsonFlag = False) -> None:
    """List open gates.

    Example: bd gate list --json
    """
    if not as_json and not type_:
        list_gates(upcoming=True)
        return
    check(type_, as_json=as_json)


@app.command()
def check(
    type_: TypeOption = "",
    escalate: Annotated[
        bool, typer.Option("--escalate", help="Implied: a gate that times out fails its run.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say how the open gates stand. The orchestrator opens and fails them as they come due.

    Example: bd gate check --type timer
    """
    rig = place.scope().rig
    with place.reading() as db:
        gates = [
            (g, _fields(db, g)) for g in decisions.waiting(db, upcoming=True) if g.bead.rig == rig
        ]
    gates = [(g, fields) for g, fields in gates if fields.get("await_type", "").startswith(type_)]
    if as_json:
        print_json([gate.bead.as_json() | fields for gate, fields in gates])
    else:
        say("\n".join(f"{gate.bead.id}: {gate.reason}" for gate, _ in gates) or "No open gates.")


def _fields(db: Db, gate: decisions.Waiting) -> dict[str, str]:
    from gascity.formula.recipe import Gate

    defined = definitions.find(db, gate.bead.id)
    if defined and isinstance(control := defined.control, Gate):
        return {"await_type": control.type, "await_id": control.id, "timeout": control.timeout}
    return {}
