"""Short ways to write the steps of a formula for the scripted agent."""

import json

import tomli_w

from tests.harness import unique


def step(name, script="", *needs, **keys):
    """A step whose agent runs `script`."""
    return {
        "id": name,
        "title": name,
        "description": script and f"$ {script}",
        "needs": needs,
    } | keys


def steps(*defined, **top):
    """The body of a formula."""
    return tomli_w.dumps({"steps": defined} | top)


def check(path, attempts=2, timeout="60s"):
    return {"max_attempts": attempts, "check": {"mode": "exec", "path": path, "timeout": timeout}}


def member(scope, role="member"):
    on_fail = {"gc.on_fail": "abort_scope"} if role == "member" else {"gc.kind": "cleanup"}
    return {"gc.scope_ref": scope, "gc.scope_role": role} | on_fail


def body(name, *needs, **metadata):
    marks = {"gc.kind": "scope", "gc.scope_name": name, "gc.scope_role": "body"}
    return step(name, "", *needs, metadata=marks | metadata)


def output(json_text):
    """A script that leaves `gc.output_json`."""
    return f"bd update $GC_BEAD_ID --set-metadata 'gc.output_json={json_text}'"


def expansion(town, *template, **variables):
    name = unique("bond")
    source = {"formula": name, "type": "expansion", "vars": variables, "template": template}
    town.write(f"formulas/{name}.toml", tomli_w.dumps(source))
    return name


def survey(town, items, script, **keys):
    bond = expansion(town, step("{target}.do", script), value="")
    on_complete = {"for_each": "output.items", "bond": bond, "vars": {"value": "{item}"}}
    on_complete |= keys.pop("on_complete", {})
    return step("survey", output(json.dumps({"items": items})), on_complete=on_complete, **keys)
