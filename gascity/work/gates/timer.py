"""A gate that opens when its `timeout` has passed."""

import time

from gascity.durations import seconds
from gascity.engine.node import Result
from gascity.errors import GasCityError
from gascity.formula.recipe import Gate
from gascity.work.probe import Finding, Scene


def look(scene: Scene, gate: Gate) -> Finding:
    if not gate.timeout:
        raise GasCityError("a timer gate needs a timeout, which is its length")
    opens = scene.now - scene.waited + seconds(gate.timeout)
    if scene.now >= opens:
        return Finding(Result.PASS)
    clock = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(opens))
    return Finding(reason=f"waiting until {clock}", due=opens)
