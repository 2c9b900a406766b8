"""Protos: what a molecule is made from. A formula's name stands for one, frozen or not."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from gascity.city.model import City
from gascity.errors import GasCityError
from gascity.formula import closure
from gascity.formula.compiler import rehearse
from gascity.formula.library import Layers, Library, Snapshot
from gascity.formula.loading import Loader
from gascity.formula.recipe import Recipe
from gascity.store import beads, dependencies, protos
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.store.protos import PROTOS, Proto
from gascity.work import filing, removal


@dataclass(frozen=True)
class Part:
    formula: str
    sources: dict[str, Any] | None = None
    """None if it is read from the rig's files."""
    bond: str = ""
    """What ties it to the part before, in a compound."""

    def library(self, city: City, rig: str) -> Library:
        return Snapshot(self.sources) if self.sources else Layers(city.rigs[rig].formula_layers)

    def outline(self, city: City, rig: str) -> Recipe:
        return rehearse(Loader(self.library(city, rig)), self.formula)


def parts_of(db: Db, rig: str, name: str) -> list[Part]:
    proto = protos.named(db, rig, name)
    return [Part(**part) for part in proto.parts] if proto else [Part(name)]


def is_instance(db: Db, name: str) -> bool:
    """Whether a name is that of a bead to work, as opposed to a proto or a formula."""
    return beads.exists(db, name) and not PROTOS.find(db, name)


def freeze(db: Db, city: City, rig: str, name: str, parts: list[Part], *, force: bool) -> int:
    """Store a proto, with a child for each step to look at. Returns how many beads that is."""
    filing.check_id(name)
    if old := beads.find(db, name):
        if old.rig != rig or not PROTOS.find(db, name):
            raise GasCityError(f'there is already a bead "{name}"; give the proto another name')
        if not force:
            raise GasCityError(f'there is already a proto "{name}"; use --force to replace it')
        discard(db, name)
    parts = [
        replace(part, sources=part.sources or closure.freeze(part.library(city, rig), part.formula))
        for part in parts
    ]
    recipes = [part.outline(city, rig) for part in parts]
    marks: dict[str, Any] = {"rig": rig, "labels": [protos.LABEL]}
    about = "\n\n".join(recipe.description for recipe in recipes).strip()
    made = [Bead(id=name, title=name, description=about, type="molecule", **marks)]
    edges = []
    for recipe in recipes:
        ids = {step.id: f"{name}.{number}" for number, step in enumerate(recipe.steps, len(made))}
        for step in recipe.steps:
            own, title = ids[step.id], step.title or step.name
            made.append(
                Bead(id=own, title=title, description=step.description, type="step", **marks)
            )
            edges.append((own, name, dependencies.PARENT_CHILD))
            edges += [(own, ids[need], dependencies.BLOCKS) for need in step.needs if need in ids]
    if taken := beads.by_id(db, [bead.id for bead in made]):
        raise GasCityError(f'there is already a bead "{min(taken)}"; give the proto another name')
    beads.insert(db, *made)
    dependencies.insert(db, edges)
    PROTOS.insert(db, Proto(bead=name, parts=[asdict(part) for part in parts]))
    return len(made)


def beads_of(db: Db, name: str) -> list[Bead]:
    children = beads.by_id(db, dependencies.sources(db, name, dependencies.PARENT_CHILD))
    return [beads.get(db, name), *(b for b in children.values() if protos.LABEL in b.labels)]


def discard(db: Db, name: str) -> None:
    removal.delete(db, beads_of(db, name))
