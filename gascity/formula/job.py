"""One compilation: what its passes share."""

from dataclasses import dataclass, field

from gascity.formula import variables
from gascity.formula.limits import Budget
from gascity.formula.loading import Loader
from gascity.formula.placeholders import unshield
from gascity.formula.problems import Origin, refuse
from gascity.formula.recipe import Variable
from gascity.formula.schema import Compose, Draft, Formula


@dataclass(kw_only=True)
class Job:
    loader: Loader
    formula: Formula
    variables: dict[str, Variable]
    values: dict[str, str]
    """The defaults and the caller's values, which are shielded."""
    graph: bool
    """Whether the v2 contract applies. Composing a v2 formula brings it in."""
    rehearsal: bool = False
    """Only looking for mistakes: the caller's values are not known yet."""
    alone: bool = False
    """An expansion with no host, whose steps it may name."""
    outside: dict[str, str] = field(default_factory=dict)
    """Steps beyond these whose output they may quote: their full ids, by name."""
    budget: Budget = field(default_factory=Budget)
    consulted: set[str] = field(default_factory=set)

    @property
    def compose(self) -> Compose:
        return self.formula.compose or Compose()

    def use(self, name: str, sort: str, origin: Origin) -> Formula:
        """A formula to compose into this one."""
        formula = self.loader.require(name, sort, origin)
        self.graph |= formula.graph
        return formula

    def value(self, name: str, step: Draft) -> str | None:
        """A variable that the shape of the recipe depends on, as `step` sees it."""
        if name in step.local:
            return unshield(step.local[name])
        value = self.values.get(name)
        if name not in self.consulted and name in self.variables:
            known, file = {name: self.variables[name]}, self.formula.origin.file
            if value is not None:
                refuse(variables.unfit(known, {name: unshield(value)}, file))
            elif not self.rehearsal:
                refuse(variables.missing(known, self.values, file))
        self.consulted.add(name)
        return value and unshield(value)
