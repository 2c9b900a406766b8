from typing import Annotated

import typer

from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, print_result, print_table, say
from gascity.durations import spell
from gascity.work.gates import decisions

app = command_app(
    "See what runs are waiting for, and approve or reject it.\n\nExample: gc gate list"
)

GateId = Annotated[str, typer.Argument(metavar="ID", help="The gate's bead.")]
Reason = Annotated[str, typer.Option("--reason", "-r", "--message", "-m", help="Why.")]


@app.command("list")
def list_gates(
    upcoming: Annotated[
        bool, typer.Option("--all", help="Also those that their runs have not reached.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the gates that are waiting: a rig's, or in the city everyone's.

    Example: gc gate list
    """
    rig = place.scope().rig
    with place.reading() as db:
        gates = [g for g in decisions.waiting(db, upcoming=upcoming) if rig in ("", g.bead.rig)]
        now = db.now
    if as_json:
        print_result(gates=[gate.as_json() for gate in gates])
    elif gates:
        print_table(
            ["GATE", "RUN", "STEP", "FOR", "STATE", "TITLE"],
            (
                [
                    g.bead.id,
                    g.run or "-",
                    g.step or "-",
                    spell(now - g.since),
                    g.reason,
                    g.bead.title,
                ]
                for g in gates
            ),
        )
    else:
        say("No gate is waiting.")


@app.command()
def approve(gate: GateId, reason: Reason = "") -> None:
    """Open a gate, recording who did and why.

    Example: gc gate approve mc-4kq --reason "Checked on staging"
    """
    _decide(gate, reason, approved=True)


@app.command()
def reject(gate: GateId, reason: Reason = "") -> None:
    """Fail a gate, which skips the step behind it and fails the run.

    Example: gc gate reject mc-4kq --reason "Not this week"
    """
    _decide(gate, reason, approved=False)


def _decide(gate: str, reason: str, *, approved: bool) -> None:
    with place.writing() as db:
        bead = decisions.decide(db, gate, approved=approved, reason=reason)
    say(f"Gate {bead.id} {bead.close_reason}")
