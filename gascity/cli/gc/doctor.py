from collections import Counter
from dataclasses import asdict
from typing import Annotated

import typer

from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, note, print_result, say

app = command_app()


@app.command()
def doctor(
    fix: Annotated[bool, typer.Option("--fix", hidden=True)] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", hidden=True)] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check the configuration, the agent CLIs and their sandboxes, tmux, git and Temporal.

    Errors exit 1; warnings do not.

    Example: gc doctor --json
    """
    from gascity.orchestrator.doctor import examine

    findings = examine(place.layout())
    count = Counter(finding.status for finding in findings)
    if fix:
        note("--fix changes nothing here; each finding says what to do.")
    if as_json:
        print_result(
            ok=not count["error"],
            passed=count["ok"],
            warned=count["warning"],
            failed=count["error"],
            fixed=0,
            results=list(map(asdict, findings)),
        )
    else:
        for finding in findings:
            say(f"{finding.status:<8}{finding.name}: {finding.message}")
        say(f"\n{count['ok']} passed, {count['warning']} warned, {count['error']} failed")
    if count["error"]:
        raise typer.Exit(1)
