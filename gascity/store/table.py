"""Maps a table's rows to a dataclass whose fields are its columns."""

from collections.abc import Iterable
from dataclasses import fields
from enum import Enum
from operator import attrgetter
from typing import Any, Generic, TypeVar

from gascity.store.database import Db

Row = TypeVar("Row")


class Table(Generic[Row]):
    def __init__(
        self, name: str, row: type[Row], key: str = "id", skip: Iterable[str] = ()
    ) -> None:
        declared = [f for f in fields(row) if f.name not in skip]  # type: ignore[arg-type]
        self._name, self._row, self._key = name, row, key
        self._columns = [f.name for f in declared]
        self._values = attrgetter(*self._columns)
        self._enums: list[tuple[str, Any]] = [
            (f.name, {member.value: member for member in f.type})
            for f in declared
            if isinstance(f.type, type) and issubclass(f.type, Enum)
        ]
        self._select = f"SELECT {', '.join(f'{name}.{c}' for c in self._columns)} FROM {name} "
        self._by_key = f"WHERE {key} = ?"
        marks = ", ".join("?" * len(self._columns))
        self._insert = f"INSERT INTO {name} ({', '.join(self._columns)}) VALUES ({marks})"

    def select(self, db: Db, clauses: str, *values: object) -> list[Row]:
        """`clauses` is the SQL that follows `FROM table`."""
        found = []
        for stored in db.rows(self._select + clauses, *values):
            row = dict(zip(self._columns, stored, strict=True))
            for column, members in self._enums:
                row[column] = members[row[column]]
            found.append(self._row(**row))
        return found

    def first(self, db: Db, clauses: str, *values: object) -> Row | None:
        return next(iter(self.select(db, clauses + " LIMIT 1", *values)), None)

    def find(self, db: Db, key: str) -> Row | None:
        """The empty key is how a row refers to none."""
        found = self.select(db, self._by_key, key) if key else ()
        return found[0] if found else None

    def get(self, db: Db, key: str) -> Row:
        """For a row that another row refers to."""
        return self.select(db, self._by_key, key)[0]

    def insert(self, db: Db, *rows: Row) -> None:
        db.run_many(self._insert, map(self._values, rows))

    def update(self, db: Db, row: Row, **changes: object) -> None:
        """Change these columns alone, in the store and in `row`."""
        if changes:
            columns = ", ".join(f"{column} = ?" for column in changes)
            sql = f"UPDATE {self._name} SET {columns} WHERE {self._key} = ?"
            db.run(sql, *changes.values(), getattr(row, self._key))
        for column, value in changes.items():
            setattr(row, column, value)

    def differences(self, before: Row, after: Row) -> dict[str, object]:
        pairs = zip(self._columns, self._values(before), self._values(after), strict=True)
        return {column: new for column, old, new in pairs if old != new}
