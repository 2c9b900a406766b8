"""From a name to a valid formula, with its description files and all that it extends."""

import json
import posixpath
from dataclasses import replace

from gascity.errors import NotFoundError
from gascity.formula import convoys, limits
from gascity.formula.decoding import Decoder
from gascity.formula.inheritance import inherit
from gascity.formula.library import Library, Prose, is_asset
from gascity.formula.placeholders import VARIABLE
from gascity.formula.problems import FormulaError, Origin, Problem
from gascity.formula.recipe import Gate, WaitsFor
from gascity.formula.requirements import asks_for_graph
from gascity.formula.schema import Draft, Formula
from gascity.formula.tree import unique, walk
from gascity.formula.validation import WAITS_FOR, plain_cycle, problems_of
from gascity.formula.variables import BEAD_ID

INLINE_BYTES = 4096


class Loader:
    """Reads each formula once. Compiling uses up its `steps`, so each job has its own loader."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.notes: list[Problem] = []
        """What is odd but harmless in the files that were read."""
        self._loaded: dict[str, Formula] = {}
        self._extending: list[str] = []

    def load(self, name: str) -> Formula:
        if name not in self._loaded:
            self._loaded[name] = self._resolve(name)
        return self._loaded[name]

    def require(self, name: str, sort: str, origin: Origin) -> Formula:
        """The formula that the key at `origin` names, which must be of a sort if one is given."""
        try:
            formula = self.load(name)
        except NotFoundError as error:
            raise origin.error("", str(error)) from None
        if sort and formula.type != sort:
            found = f'{formula.origin.file} has type = "{formula.type}"'
            raise origin.error("", f'"{name}" must be an {sort}, but {found}')
        if sort == "expansion" and not formula.template:
            raise origin.error("", f'"{name}" has no [[template]] steps in {formula.origin.file}')
        return formula

    def script(self, step: Draft, path: str) -> str:
        """Where a check's script is, if it is an asset; else the path as it stands."""
        if "{" in path or not is_asset(path):
            return path
        if found := self.library.scripts(path, step.origin.file).get(posixpath.normpath(path)):
            return found
        raise step.origin.error("check.check.path", f'no formula layer has "{path}" beside it')

    def _resolve(self, name: str) -> Formula:
        formula, problems = self._read(name)
        origin = formula.origin.at("extends")
        self._extending.append(name)
        try:
            for parent in formula.extends:
                if parent in self._extending:
                    chain = [*self._extending[self._extending.index(parent) :], parent]
                    raise origin.error("", f"formulas extend each other: {' -> '.join(chain)}")
                if len(self._extending) > limits.NESTING:
                    raise origin.error("", f"extends a chain of over {limits.NESTING} formulas")
            parents = [self.require(parent, "", origin) for parent in formula.extends]
        except FormulaError as error:
            raise FormulaError(problems + error.problems) from None
        finally:
            self._extending.pop()
        if parents:
            inherit(formula, parents, self.notes)
        # A key of the wrong type was left unset, and is not to be reported as missing too.
        reported = {problem[:2] for problem in problems}
        problems += [found for found in problems_of(formula) if found[:2] not in reported]
        if problems:
            raise FormulaError([*problems, *plain_cycle(formula)])
        return formula

    def _read(self, name: str) -> tuple[Formula, list[Problem]]:
        source = self.library.source(name)
        decoder = Decoder()
        sort = convoys.Convoy if source.document.get("type") == "convoy" else Formula
        formula = decoder.table(sort, source.document, Origin(source.path))
        problems = decoder.problems
        self.notes += decoder.notes
        formula.type = formula.type or "workflow"
        formula.metadata = json.loads(json.dumps(formula.metadata, default=str))
        formula.graph = asks_for_graph(formula, problems)
        if isinstance(formula, convoys.Convoy):
            convoys.lay_out(formula, problems)
        for step in walk(formula.steps + formula.template, bodies=True):
            self._settle(step, problems)
            if step.description_file:
                self._describe(step, formula)
            if step.check and step.check.check:
                try:
                    path = self.script(step, step.check.check.path)
                    step.check = replace(step.check, check=replace(step.check.check, path=path))
                except FormulaError as error:
                    problems += error.problems
        return formula, problems

    def _settle(self, step: Draft, problems: list[Problem]) -> None:
        """Bring the keys that have two spellings to one."""
        step.name = step.id
        if step.ralph and step.check:
            problems.append(step.origin.problem("ralph", "is the old name of check; keep one"))
        step.check = step.check or step.ralph
        if step.labels is not None:
            if not step.origin.file.endswith(".json"):
                self.notes.append(step.origin.problem("labels", 'has no effect; write "tags"'))
            elif isinstance(step.labels, list):
                step.tags += tuple(map(str, step.labels))
            else:
                problems.append(step.origin.problem("labels", "must be a list, in [brackets]"))
        if step.gate:
            step.holds += (Gate(step.gate.type, step.gate.id, step.gate.timeout),)
        if step.waits_for and (found := WAITS_FOR.fullmatch(step.waits_for)):
            spawner = found["spawner"] or (*step.needs, *step.depends_on, "")[0]
            step.holds += (WaitsFor(spawner, any_child=step.waits_for == "any-children"),)
        step.needs = unique(step.depends_on + step.needs)

    def _describe(self, step: Draft, formula: Formula) -> None:
        """Read the step's description file. The key stays set if there is no such file."""
        prose = self.library.prose(step.description_file, step.origin.file)
        if prose is not None:
            inline = len(prose.text.encode()) <= INLINE_BYTES
            step.description = prose.text if inline else _pointer(prose, formula)
            step.description_file = ""


def _pointer(prose: Prose, formula: Formula) -> str:
    names = sorted({*formula.vars, *VARIABLE.findall(prose.text)} - {BEAD_ID})
    values = "".join(f'{name}="{{{{{name}}}}}"\n' for name in names)
    return (
        f"The instructions for this step are too long to repeat here. Read `{prose.path}` "
        "to its end before you start, and do what it says. If it covers several steps, follow "
        "the part for this bead's title or `gc.step_id`, and any part about results and closing. "
        "Your standing instructions on claiming and closing work still hold.\n"
    ) + (
        values and f"\nWhere that file has a name in double braces, it means:\n\n```\n{values}```\n"
    )
