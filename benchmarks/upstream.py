"""The same formulas and the same scripted agent, here and on the Go Gas City."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.scratch import report
from benchmarks.upstream_trial import PATIENCE, PROGRAMS, WORKLOADS, Side, Workload
from gascity.orchestrator.binary import temporal_binary

BASELINES = {
    Side.DEFAULTS: ("upstream's defaults", "<= 0.1"),
    Side.TUNED: ("upstream tuned", "<= 0.33"),
}

# Only loopback, and a process table of its own: upstream searches that for strays to kill, and
# all that a trial started ends with it. The shell stays as process 1, to reap orphans.
ISOLATED = (
    *("unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"),
    *("sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit $?', "sh"),
)


def measure(repeats: int, upstream: Path) -> None:
    """`upstream` is its `gc`. Its `bd` and `dolt` must lie beside that."""
    upstream = upstream.absolute()
    for program in map(upstream.with_name, PROGRAMS):
        if not os.access(program, os.X_OK):
            raise SystemExit(f"{program} is not an executable")
    for name, workload in WORKLOADS.items():
        seconds: dict[Side, list[float | None]] = {side: [] for side in Side}
        for _ in range(repeats):
            for side in Side:
                seconds[side].append(_trial(name, side, upstream))
        for side in BASELINES:
            _compare(workload, side, seconds)


def _trial(workload: str, side: Side, upstream: Path) -> float | None:
    """None if it did not finish. Each gets a new city."""
    with tempfile.TemporaryDirectory(prefix="gc-bench-") as directory:
        arguments = (workload, side, directory, upstream, temporal_binary())
        said = subprocess.run(
            [*ISOLATED, sys.executable, "-m", "benchmarks.upstream_trial", *arguments],
            cwd=Path(__file__).parent.parent,
            env={"PATH": os.defpath, "HOME": directory, "LANG": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            timeout=WORKLOADS[workload].limit + 5 * PATIENCE,
            check=True,
        ).stdout
    return float(said) if said else None


def _compare(workload: Workload, baseline: Side, seconds: dict[Side, list[float | None]]) -> None:
    against, target = BASELINES[baseline]
    work = f"{workload.title}, against {against}"
    ours, theirs = ([s for s in seconds[side] if s is not None] for side in (Side.OURS, baseline))
    repeats = len(seconds[baseline])
    if len(ours) == len(theirs) == repeats:
        report(work, ours, theirs, "s", target)
    else:
        print(
            f"{work:<58} did not finish in {workload.limit} s: {repeats - len(ours)} of our"
            f" {repeats} runs, {repeats - len(theirs)} of upstream's",
            flush=True,
        )
