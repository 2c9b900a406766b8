"""One run's state, and the decisions that follow from it.

The caller alternates two things: it shows the run every step that has changed in the store, then
asks for decisions and mirrors them. Everything here can be rebuilt from the steps alone, so a run
that is loaded afresh decides what the old one would have.

A step is judged once, when all that it waits for is done. Even a doomed step is skipped only
then, so that teardown never overtakes work that is still going on upstream.
"""

from collections import defaultdict, deque
from dataclasses import replace

from gascity.engine.node import Action, Decision, Halt, Kind, Node, Outcome, Result, State
from gascity.engine.rules import RULES, worst


class Run:
    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.ended = False
        self._halt = Halt.NONE
        self.unfinished = 0
        self._awaits: defaultdict[str, set[str]] = defaultdict(set)
        self._awaited_by: defaultdict[str, list[str]] = defaultdict(list)
        self._rounds: defaultdict[tuple[str, int], list[Node]] = defaultdict(list)
        self._inside: defaultdict[str, list[str]] = defaultdict(list)
        self._aborted: dict[str, str] = {}
        self._withdrawn: set[str] = set()
        self._spawning: set[str] = set()
        self._unjudged: deque[str] = deque()

    def observe(self, seen: Node) -> Node:
        """Take in a step that is new, or whose result or route has changed."""
        node = self.nodes.get(seen.id)
        if node is None:
            node = self._add(seen)
        node.result, node.pool, node.priority = seen.result, seen.pool, seen.priority
        self._unjudged.append(node.id)
        return node

    def halt(self, halt: Halt) -> None:
        if halt is not self._halt:
            self._halt = halt
            self._unjudged.extend(self.nodes)

    def decide(self, limit: int = 500) -> list[Decision]:
        """The next decisions, already applied here. None means that the run is waiting."""
        self._unjudged.extend(sorted(self._spawning))
        self._spawning.clear()
        decisions: list[Decision] = []
        while self._unjudged and len(decisions) < limit:
            node = self.nodes[self._unjudged.popleft()]
            if decision := self._judge(node):
                self._apply(node, decision)
                decisions.append(decision)
        if not self.unfinished and not self.ended:
            self.ended = True
            decisions.append(self._end())
        return decisions

    def _add(self, node: Node) -> Node:
        self.nodes[node.id] = node
        self._inside[node.scope or node.owner].append(node.id)
        if node.owner:
            self._rounds[node.owner, node.round].append(node)
        if node.kind is Kind.FINALIZE:
            return node
        self.unfinished += 1
        if node.state is State.DONE:
            self._finished(node)
            return node
        for other in (*node.needs, *node.after):
            if other not in self.nodes or self.nodes[other].state is not State.DONE:
                self._await(node.id, other)
        if node.owner:
            self._await(node.owner, node.id)
        return node

    def _await(self, waiter: str, other: str) -> None:
        self._awaits[waiter].add(other)
        self._awaited_by[other].append(waiter)

    def _finished(self, node: Node) -> None:
        self.unfinished -= 1
        for waiter in self._awaited_by.pop(node.id, ()):
            self._awaits[waiter].discard(node.id)
            if not self._awaits[waiter] and waiter in self.nodes:
                self._unjudged.append(waiter)
        failed = node.outcome is Outcome.FAIL and node.blocks and not node.teardown
        if failed and node.scope and node.scope not in self._aborted:
            self._aborted[node.scope] = node.id
            members = list(self._inside[node.scope])
            for member in members:
                members += self._inside.get(member, ())
            self._unjudged.extend(members)

    def _stopper(self, node: Node) -> str | None:
        """Whether it may start nothing more: the step whose failure says so, or "" for a cancel."""
        if self._halt is Halt.ALL:
            return ""
        while not node.teardown:
            around = node.scope or node.owner
            if not around:
                return "" if self._halt else None
            if around in self._aborted:
                return self._aborted[around]
            node = self.nodes[around]
        return None

    def _judge(self, node: Node) -> Decision | None:
        if node.state is State.DONE or node.kind is Kind.FINALIZE:
            return None
        if self._awaits.get(node.id) or node.id in self._spawning:
            return None
        needs = [self.nodes[need] for need in node.needs]
        blocker = next((need for need in needs if need.blocks), None)
        if node.kind is Kind.RECORD:
            idle = needs[0].outcome is Outcome.SKIPPED
            return Decision(Action.FINISH, node.id, Outcome.SKIPPED if idle else Outcome.PASS)
        if node.kind is Kind.SCOPE:
            if bad := worst([need for need in needs if need.scope == node.id]):
                return Decision(Action.FINISH, node.id, bad.outcome, bool(blocker), bad.id)
            if not blocker:
                return Decision(Action.FINISH, node.id, Outcome.PASS)
        if blocker and (not node.teardown or node.kind is Kind.SCOPE):
            return self._skip(node, blocker.id)
        decision = self._follow_rule(node)
        if decision and blocker and decision.action is Action.FINISH:
            return replace(decision, blocks=True)  # Teardown does not mend what it followed.
        return decision

    def _follow_rule(self, node: Node) -> Decision | None:
        stopper = self._stopper(node)
        last = self._rounds.get((node.id, node.rounds), [])
        if node.result is Result.WITHDRAWN:
            if self._halt:
                return Decision(Action.FINISH, node.id, Outcome.CANCELED, blocks=True)
            return self._skip(node, stopper or "")
        cut_short = any(step.blocks and step.outcome is Outcome.SKIPPED for step in last)
        if cut_short and (not worst(last) or (node.soft and stopper is not None)):
            return self._skip(node, stopper or "")
        decision = RULES[node.kind](node, last)
        if stopper is None or (decision and decision.action is Action.FINISH):
            return decision
        if decision:
            return self._skip(node, stopper)
        # Asked again when a cancel follows an abort, which had left it to its holder.
        request = f"{node.id} {self._halt}"
        if request in self._withdrawn:
            return None
        self._withdrawn.add(request)
        return Decision(Action.WITHDRAW, node.id)

    def _skip(self, node: Node, cause: str) -> Decision:
        return Decision(Action.FINISH, node.id, Outcome.SKIPPED, blocks=True, cause=cause)

    def _apply(self, node: Node, decision: Decision) -> None:
        match decision.action:
            case Action.RELEASE:
                node.state = State.RELEASED
            case Action.SPAWN:
                node.state, node.result, node.rounds = State.WAITING, Result.NONE, node.rounds + 1
                self._spawning.add(node.id)
            case Action.FINISH:
                node.state, node.outcome, node.blocks = (
                    State.DONE,
                    decision.outcome,
                    decision.blocks,
                )
                self._finished(node)

    def _end(self) -> Decision:
        if self._halt:
            return Decision(Action.END, outcome=Outcome.CANCELED)
        if bad := worst([node for node in self.nodes.values() if not node.owner]):
            return Decision(Action.END, outcome=bad.outcome, cause=bad.id)
        return Decision(Action.END, outcome=Outcome.PASS)
