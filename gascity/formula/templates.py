"""Makes steps from the body of a loop or the template of an expansion."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from gascity.formula.limits import Budget
from gascity.formula.placeholders import EITHER, mapped
from gascity.formula.problems import Origin
from gascity.formula.schema import Draft, Steps
from gascity.formula.tree import copy

# `run` is not here: nothing is ever pasted into a command.
_FILLED = (
    *("id", "title", "description", "notes", "tags", "metadata", "assignee", "needs", "holds"),
    *("waits_for", "expand", "expand_vars", "check", "drain", "on_complete", "tally", "timeout"),
)


@dataclass
class Filler:
    """Fills `{name}` and `{{name}}` from `variables`, and the like of `{target}` from `about`."""

    budget: Budget
    origin: Origin
    variables: Mapping[str, str]
    about: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, text: str) -> str:
        return EITHER.sub(self._value, text) if "{" in text else text

    def _value(self, found: re.Match[str]) -> str:
        value = self.about.get(found[2])
        if value is None:
            value = self.variables.get(found[1] or found[2], found[0])
        self.budget.add_characters(len(value), self.origin)
        return value

    def steps(self, steps: Steps, local: Mapping[str, str], names: "Filler | None" = None) -> Steps:
        """Filled copies. With `names`, which fills their names, loop bodies are filled too."""
        return tuple(self._step(step, local, names) for step in steps)

    def _step(self, pattern: Draft, local: Mapping[str, str], names: "Filler | None") -> Draft:
        step = copy(pattern)
        step.local = {**pattern.local, **local}
        if self.variables or self.about:
            for key in _FILLED:
                if value := getattr(step, key):
                    setattr(step, key, mapped(value, self))
            step.name = (names or self)(step.name)
        if "{" in step.condition:
            step.condition = replace(self, variables={})(step.condition)
        if step.children:
            step.children = self.steps(step.children, local, names)
        if loop := step.loop:
            step.loop = replace(loop, until=(names or self)(loop.until))
            if names:
                inner = {name: value for name, value in self.variables.items() if name != loop.var}
                body = replace(self, variables=inner).steps(loop.body, local, names)
                step.loop = replace(step.loop, range=self(loop.range), body=body)
        return step
