"""Short ways to write the steps of a formula for the scripted agent."""

import tomli_w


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
