"""The flags that `bd create` and `bd update` share."""

from typing import Annotated

from typer import Option

from gascity.cli import values
from gascity.store.beads import DEFER_UNTIL
from gascity.store.events import timestamp

Title = Annotated[str | None, Option("--title", help="The title.")]
Description = Annotated[
    str | None, Option("--description", "-d", "--body", "--message", "-m", help="The description.")
]
BodyFile = Annotated[
    str | None,
    Option("--body-file", "--description-file", help="Read the description from a file, or -."),
]
Stdin = Annotated[bool, Option("--stdin", help="Read the description from standard input.")]
Type = Annotated[str | None, Option("--type", "-t", help="task, bug, feature, epic, or any other.")]
Status = Annotated[str | None, Option("--status", "-s", help="open, in_progress, closed, ...")]
Priority = Annotated[str | None, Option("--priority", "-p", help="0 (highest) to 4.")]
Assignee = Annotated[str | None, Option("--assignee", "-a", help="Who is to work it.")]
Notes = Annotated[str | None, Option("--notes", help="The notes.")]
Design = Annotated[str | None, Option("--design", help="Design notes.")]
Acceptance = Annotated[
    str | None, Option("--acceptance", "--acceptance-criteria", help="When it counts as done.")
]
Estimate = Annotated[int | None, Option("--estimate", "-e", min=0, help="Minutes of work.")]
ExternalRef = Annotated[str | None, Option("--external-ref", help="Its id in another tracker.")]
Metadata = Annotated[str | None, Option("--metadata", help="A JSON object to merge in, or @FILE.")]
SetMetadata = Annotated[list[str] | None, Option("--set-metadata", help="KEY=VALUE; may repeat.")]
Defer = Annotated[
    str | None, Option("--defer", help="Not ready before this date, time or wait (2h); '' clears.")
]
Parent = Annotated[str | None, Option("--parent", help="The bead that it is a child of.")]


def extras(
    design: str | None, acceptance: str | None, estimate: int | None, defer: str | None
) -> dict[str, object]:
    given = {"design": design, "acceptance_criteria": acceptance, "estimated_minutes": estimate}
    given[DEFER_UNTIL] = defer and timestamp(values.future("--defer", defer))
    return {name: value for name, value in given.items() if value is not None}
