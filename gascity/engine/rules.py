"""What each kind of step does next, once its needs have passed and its last round is done.

A control owns rounds of other steps. Check and retry controls start with their first round;
fan-outs and drains make theirs when their turn comes. Any step may be released, which asks the
world for a result: an agent's work, a script's verdict, a gate's opening.
"""

from collections.abc import Callable, Sequence

from gascity.engine.node import Action, Decision, Kind, Node, Outcome, Result, State

Rule = Callable[[Node, Sequence[Node]], Decision | None]

OUTCOMES = {
    Result.PASS: Outcome.PASS,
    Result.TRANSIENT: Outcome.FAIL,
    Result.HARD: Outcome.FAIL,
    Result.WAIVED: Outcome.SKIPPED,
    Result.CANCELED: Outcome.CANCELED,
}


def _finish(node: Node, outcome: Outcome, cause: str = "") -> Decision:
    blocks = outcome is Outcome.CANCELED or (outcome is Outcome.FAIL and not node.tolerant)
    return Decision(Action.FINISH, node.id, outcome, blocks, cause)


def _again(node: Node, cause: str) -> Decision:
    if node.rounds < node.budget:
        return Decision(Action.SPAWN, node.id, cause=cause)
    return _finish(node, Outcome.PASS if node.soft else Outcome.FAIL, cause)


def worst(nodes: Sequence[Node]) -> Node | None:
    """The step that keeps these from counting as passed. Work explains more than a scope does."""
    for outcome in (Outcome.FAIL, Outcome.CANCELED):
        if found := [node for node in nodes if node.outcome is outcome]:
            return min(found, key=lambda node: (node.kind is Kind.SCOPE, node.label))
    return None


def _ask(node: Node, last: Sequence[Node]) -> Decision | None:
    if node.result:
        return _finish(node, OUTCOMES[node.result])
    return Decision(Action.RELEASE, node.id) if node.state is State.WAITING else None


def _retry(node: Node, last: Sequence[Node]) -> Decision | None:
    if node.result:  # Its next attempt could not be made.
        return _ask(node, last)
    attempt = next(step for step in last if step.kind is not Kind.RECORD)
    if attempt.result is Result.TRANSIENT:
        return _again(node, attempt.id)
    return _finish(node, attempt.outcome, attempt.id)


def _verify(node: Node, last: Sequence[Node]) -> Decision | None:
    """A round needs a verdict; a transient one means "not yet".

    A check does not ask about a round that failed. An until loop does: failure is often the very
    thing that it goes round again for.
    """
    if bad := worst(last):
        if bad.outcome is Outcome.CANCELED:
            return _finish(node, bad.outcome, bad.id)
        if node.kind is Kind.CHECK:
            return _again(node, bad.id)
    return _again(node, "") if node.result is Result.TRANSIENT else _ask(node, last)


def _scatter(node: Node, last: Sequence[Node]) -> Decision | None:
    if node.result:
        return _ask(node, last)
    if not node.rounds:
        return Decision(Action.SPAWN, node.id)
    # A tally counts voters that failed, but not those that never got to vote.
    bad = worst([step for step in last if not (node.soft and step.outcome is Outcome.FAIL)])
    return _finish(node, bad.outcome, bad.id) if bad else _finish(node, Outcome.PASS)


RULES: dict[Kind, Rule] = {
    Kind.WORK: _ask,
    Kind.ITEM: _ask,
    Kind.GATE: _ask,
    Kind.TALLY: _ask,
    Kind.RETRY: _retry,
    Kind.CHECK: _verify,
    Kind.UNTIL: _verify,
    Kind.FANOUT: _scatter,
    Kind.DRAIN: _scatter,
}
