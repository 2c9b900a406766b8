"""Runs cities through faults, and checks that they lose nothing. See docs/faults.md."""

import argparse
import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gascity.orchestrator.binary import temporal_binary

FAULTS_PER_CITY = 50
SHORT_SEEDS = (0, 4, 8, 1)
FAULTS_PER_SHORT_CITY = 13
KINDS = ("orchestrator", "server", "agent", "command", "everything", "suspend", "database", "disk")
TARGET = 5
SWAMPED = 3
"""A load average, per core."""

# The mount namespace hides the small disk. The pid namespace keeps every signal inside the city,
# and ends all of its processes with it; the shell is its init, and reaps orphans.
CONFINED = [
    *("unshare", "--mount", "--pid", "--mount-proc", "--kill-child"),
    *(["--map-root-user"] if os.geteuid() else []),
    *("sh", "-c", '"$@"; exit', "init"),
]


def run_city(seed, quota, temporal):
    directory, began = Path(tempfile.mkdtemp(prefix=f"chaos-{seed}-")).resolve(), time.monotonic()
    trial = [sys.executable, "-m", "tests.chaos.trial", seed, quota, directory, temporal]
    # If this process dies, so does the namespace.
    done = subprocess.run(
        ["setpriv", "--pdeathsig", "KILL", *CONFINED, *map(str, trial)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    result = {"faults": {}, "recoveries": 0, "runs": 0, "delays": []}
    if (written := directory / "result.json").exists():
        result = json.loads(written.read_text())
    else:
        result["violation"] = f"the harness failed: {done.stderr[-1000:]}"
    line = (
        f"seed {seed}: {'FAILED' if result['violation'] else 'ok'}, "
        f"{sum(result['faults'].values())} faults, {result['recoveries']} recoveries, "
        f"{result['runs']} runs, {time.monotonic() - began:.0f} s"
    )
    if result["violation"]:
        line += f"; kept in {directory}; {' '.join(result['violation'].split())}"
    else:
        shutil.rmtree(directory)
    print(line, flush=True)
    return result


def run_cities(quotas, jobs, temporal):
    """Several at once, to overlap their waiting; but one at a time on a machine that is swamped."""
    waiting, cities = list(quotas.items()), []
    # On SIGTERM the cities under way finish, and are summed up.
    signal.signal(signal.SIGTERM, lambda *_: waiting.clear())
    with ThreadPoolExecutor(jobs) as pool:
        while waiting:
            room = jobs if os.getloadavg()[0] < SWAMPED * os.cpu_count() else 1
            if sum(not city.done() for city in cities) < room:
                cities.append(pool.submit(run_city, *waiting.pop(0), temporal))
            time.sleep(0.2)
    return [city.result() for city in cities]


def summarize(results, seconds):
    faults = sum((Counter(result["faults"]) for result in results), Counter())
    print(f"{faults.total()} faults: " + ", ".join(f"{kind} {faults[kind]}" for kind in KINDS))
    totals = (f"{sum(result[key] for result in results)} {key}" for key in ("recoveries", "runs"))
    busy = os.times().children_user + os.times().children_system
    print(
        f"{', '.join(totals)}; {seconds:.0f} s, {busy:.0f} s of processor time, "
        f"load average {os.getloadavg()[1]:.1f}"
    )
    if delays := sorted(delay for result in results for delay in result["delays"]):
        print(
            f"from `gc start` until a run moves, over {len(delays)} runs: "
            f"median {statistics.median(delays):.1f} s, "
            f"95th percentile {delays[int(0.95 * len(delays))]:.1f} s, longest {delays[-1]:.1f} s, "
            f"{sum(delay <= TARGET for delay in delays)} within {TARGET} s"
        )
    return faults


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--short", action="store_true", help="a fixed set with every kind of fault")
    which.add_argument("--seeds", type=int, nargs="+", help=f"{FAULTS_PER_CITY} faults for each")
    which.add_argument("--faults", type=int, help="this many, over seeds 0, 1, 2, ...")
    parser.add_argument("--jobs", type=int, default=4, help="most cities at a time (default: 4)")
    options = parser.parse_args()
    if options.short:
        quotas = dict.fromkeys(SHORT_SEEDS, FAULTS_PER_SHORT_CITY)
    elif options.seeds:
        quotas = dict.fromkeys(options.seeds, FAULTS_PER_CITY)
    else:
        left = range(options.faults, 0, -FAULTS_PER_CITY)
        quotas = {seed: min(count, FAULTS_PER_CITY) for seed, count in enumerate(left)}

    temporal, began = temporal_binary(), time.monotonic()
    results = run_cities(quotas, options.jobs, temporal)
    faults = summarize(results, time.monotonic() - began)
    failed = sum(bool(result["violation"]) for result in results)
    passed = len(results) - failed
    if options.short and (missing := [kind for kind in KINDS if not faults[kind]]):
        print(f"never struck: {', '.join(missing)}")
        failed = failed or 1
    print(f"chaos: {passed} passed, {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
