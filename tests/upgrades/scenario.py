"""A city with a little of everything in flight. Stored fixtures and histories are made from it."""

import tomli_w

from tests.formulas import body, check, member, output, step, steps
from tests.harness import V2, until

FORMULAS = {
    "item": steps(step("work", "await go")),
    "batch": steps(step("each", drain={"formula": "item"})),
    "broken": steps(step("bad", "exit 1"), step("skipped", "", "bad")),
    "everything": steps(
        step(
            "first",
            output('{"items":["x","y"]}'),
            on_complete={"for_each": "output.items", "bond": "bond"},
        ),
        step("pause", "", "first", gate={"type": "timer", "timeout": "1s"}),
        step(
            "flaky",
            "[ $GC_ATTEMPT = 2 ] || exit 75; await go",
            "pause",
            retry={"max_attempts": 2},
            metadata=member("scope"),
        ),
        step("checked", "", "flaky", check=check("verify.sh"), metadata=member("scope")),
        body("scope", "checked"),
        step("tidy", "", "scope", metadata=member("scope", "teardown")),
        step("ship", "", "scope", gate={"type": "human"}),
    ),
}


def furnish(city):
    for name, text in FORMULAS.items():
        city.write(f"formulas/{name}.toml", f'formula = "{name}"\n{V2}{text}')
    bond = {"formula": "bond", "type": "expansion", "template": [step("{target}.do")]}
    city.write("formulas/bond.toml", tomli_w.dumps(bond))


def begin(city):
    """Leaves steps done, running and waiting. Returns the runs by formula."""
    furnish(city)
    city.gc("start")
    convoy = city.json(
        "convoy", "create", "Batch", city.json("bd", "create", "Member", "-l", "kept")["id"]
    )
    city.gc("mail", "send", "human", "-s", "Kept", "-m", "A message")
    roots = {name: city.sling(name) for name in ("everything", "broken")}
    roots["batch"] = city.json("sling", "worker", convoy["convoy_id"], "--on", "batch")[
        "workflow_id"
    ]
    until(lambda: city.launches(roots["everything"]).count("flaky") == 2)
    until(lambda: city.launches(child(city, roots)))
    city.outcome(roots["broken"])
    return roots


def child(city, roots):
    return until(lambda: city.steps(roots["batch"]).get("each.item.1")).id.partition("#")[2]


def finish(city, roots):
    """From wherever `begin` left it. No formula's file is needed."""
    city.write("verify.sh", '#!/bin/sh\n[ "$GC_ITERATION" = 2 ]\n', executable=True)
    for root in (roots["everything"], child(city, roots)):
        city.allow(root, "go")
    until(lambda: city.steps(roots["everything"])["gate-ship"].reason)
    city.gc("gate", "approve", city.bead(roots["everything"], "gate-ship").id)
    return {name: city.outcome(root) for name, root in roots.items()}


OUTCOMES = {"everything": "pass", "broken": "fail", "batch": "pass"}
