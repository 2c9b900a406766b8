"""Groups whose subcommand may be left out, as in `bd comments ID`."""

from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperGroup


def app_with_default(summary: str, implied: Callable[[list[str]], str | None]) -> typer.Typer:
    """`implied` names the subcommand that is meant by arguments which start with none."""

    class Group(TyperGroup):
        def resolve_command(self, ctx: Any, args: list[str]) -> Any:
            meant = None if args[0] in self.commands else implied(args)
            return super().resolve_command(ctx, [meant, *args] if meant else args)

    return typer.Typer(cls=Group, add_completion=False, no_args_is_help=True, help=summary)
