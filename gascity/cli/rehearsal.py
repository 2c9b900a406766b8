"""`--dry-run`: do it all, and keep none of it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from typer import Option

from gascity.cli import place
from gascity.store.database import Db

DryRun = Annotated[bool, Option("--dry-run", help="Only say what would happen.")]


class _RehearsedError(Exception):
    """Undoes the transaction."""


@contextmanager
def writing(dry_run: bool) -> Iterator[Db]:
    with suppress(_RehearsedError), place.writing() as db:
        yield db
        if dry_run:
            raise _RehearsedError
