"""What a page is made from."""

from collections.abc import Mapping
from dataclasses import dataclass

from gascity.city.layout import Layout
from gascity.store.database import Db


@dataclass(frozen=True)
class Visit:
    layout: Layout
    db: Db
    subject: str
    """The id in the path."""
    query: Mapping[str, str]

    def number(self, name: str) -> int | None:
        """None unless the query gives one that the store could hold."""
        text = self.query.get(name, "")
        return int(text) if text.isdecimal() and len(text) < 18 else None
