"""`[requires]` and `contract`: which compiler a formula asks for."""

import re

from gascity.formula.problems import Problem
from gascity.formula.schema import Formula

CONTRACT = "graph.v2"
DECLARATION = '[requires] formula_compiler = ">=2.0.0"'
_V1, _V2 = "1.0.0", "2.0.0"
_KEY = "requires.formula_compiler"


def asks_for_graph(formula: Formula, problems: list[Problem]) -> bool:
    """Whether the formula's own file rules out the v1 compiler."""
    contract = formula.contract.strip().lower()
    if contract not in ("", CONTRACT):
        message = f'unknown contract "{formula.contract}"; did you mean "{CONTRACT}"?'
        problems.append(formula.origin.problem("contract", message))
    wanted = formula.requires.formula_compiler.strip()
    # Nearly every formula says one of these, and need not wait for the import of a semver library.
    if wanted in ("", f">={_V2}"):
        return bool(contract or wanted)
    try:
        if not _admits(wanted, _V2):
            message = f'asks for "{wanted}", but this compiler is version {_V2}'
            problems.append(formula.origin.problem(_KEY, message))
        return bool(contract) or not _admits(wanted, _V1)
    except ValueError:
        message = f'"{wanted}" is not a version range; write it like ">={_V2}"'
        problems.append(formula.origin.problem(_KEY, message))
        return True


def _admits(wanted: str, version: str) -> bool:
    from semantic_version import NpmSpec, Version

    def passes(term: str) -> bool:
        # npm's ranges are upstream's, less `!=`, commas and a space after an operator.
        plain = term if " - " in term else term.replace(" ", "").removeprefix("!")
        return bool(NpmSpec(plain).match(Version(version))) != term.startswith("!=")

    choices = [
        re.findall(r"\S+ - [^\s,]+|(?:[<>=!~^]+ *)?[^\s,]+", part) for part in wanted.split("||")
    ]
    verdicts = [[passes(term.strip()) for term in terms] for terms in choices]
    return any(terms and all(terms) for terms in verdicts)
