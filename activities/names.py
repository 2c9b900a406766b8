"""What a city's workflows and task queues are called, so that cities can share a namespace."""


def workflow_id(identity: str, run: str) -> str:
    return f"{run}@{identity}"


def identity_of(workflow_id: str) -> str:
    return workflow_id.rpartition("@")[2]


def run_queue(identity: str) -> str:
    return f"gc-{identity}"


def pool_queue(run_queue: str, pool: str) -> str:
    return f"{run_queue}:{pool}"


def pool_of(pool_queue: str) -> str:
    return pool_queue.partition(":")[2]


ATTRIBUTES = ("City", "Rig", "Formula", "OrderName")
"""The search attributes by which runs can be filtered."""
