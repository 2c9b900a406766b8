"""Short ways to write steps and to read recipes."""

CHECK = {"max_attempts": 3, "check": {"mode": "exec", "path": "verify.sh"}}
RETRY = {"max_attempts": 3}
BODY = {"gc.kind": "scope", "gc.scope_role": "body"}
MEMBER = {"gc.scope_ref": "body", "gc.scope_role": "member"}
FINALIZE = "workflow-finalize"


def step(id, *needs, **keys):
    return {"id": id, "title": f"Do {id}", **({"needs": list(needs)} if needs else {}), **keys}


def short(id):
    return id.removeprefix("f.")


def by_id(steps):
    if hasattr(steps, "steps"):
        steps = (*steps.steps, *steps.hidden)
    return {short(one.id): one for one in steps}


def needs(steps):
    """What each step needs, the finalize step aside."""
    found = by_id(getattr(steps, "steps", steps))
    return {id: sorted(map(short, one.needs)) for id, one in found.items() if id != FINALIZE}
