"""What `bd mol bond A B` does, which depends on whether each is a proto or a molecule."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gascity.city.model import City
from gascity.errors import GasCityError
from gascity.formula.placeholders import substitute
from gascity.store import beads
from gascity.store.database import Db
from gascity.work.molecules import pouring, protos
from gascity.work.molecules.pouring import Order, Phase


@dataclass(frozen=True)
class Terms:
    how: str
    given: Mapping[str, str] = field(default_factory=dict)
    ephemeral: bool | None = None
    ref: str = ""
    name: str = ""


@dataclass(frozen=True)
class Compound:
    id: str
    sort: str
    ids: dict[str, str] = field(default_factory=dict)
    """The beads that were poured, by step id."""


def join(db: Db, city: City, rig: str, first: str, second: str, terms: Terms) -> Compound:
    existing = [name for name in (first, second) if protos.is_instance(db, name)]
    if terms.name and existing:
        raise GasCityError("--as names a compound of two protos")
    if len(existing) != 1 and (terms.given or terms.ref or terms.ephemeral is not None):
        raise GasCityError("--var, --ref, --pour and --ephemeral need one proto and one molecule")
    if len(existing) == 2:
        pouring.bond(db, first, second, terms.how)
        return Compound(first, "molecule")
    if existing:
        onto = beads.get(db, existing[0])
        ephemeral = onto.ephemeral if terms.ephemeral is None else terms.ephemeral
        order = Order(
            second if onto.id == first else first,
            onto.rig,
            Phase.VAPOR if ephemeral else Phase.LIQUID,
            terms.given,
            id=terms.ref and f"{onto.id}.{substitute(terms.ref, terms.given)}",
        )
        return Compound(onto.id, "molecule", pouring.graft(db, city, order, onto, terms.how).ids)
    head, *tail = protos.parts_of(db, rig, second)
    parts = [*protos.parts_of(db, rig, first), replace(head, bond=terms.how), *tail]
    name = terms.name or f"{first}-{second}"
    protos.freeze(db, city, rig, name, parts, force=False)
    return Compound(name, "proto")
