from functools import wraps
from typing import Any

from gascity.cli import place
from gascity.cli.gc.sling import sling as gc_sling
from gascity.cli.output import command_app
from gascity.errors import NotFoundError
from gascity.formula.library import Layers
from gascity.work import cook

app = command_app()

HELP = """Like `gc sling`, except that the agent may come last and a formula is run as a wisp.

Example: gt sling web-a1b web/polecat --on mol-polecat-work
"""


@app.command(help=HELP)
@wraps(gc_sling)
def sling(*, target: str, work: str | None, **flags: Any) -> None:
    city, rig = place.city(), place.scope().rig

    def names_an_agent(word: str) -> bool:
        try:
            return bool(city.agent(word.rstrip("/"), rig))
        except NotFoundError:
            return False

    if work and not names_an_agent(target) and names_an_agent(work):
        target, work = work, target
    agent = city.agent(target.rstrip("/"), rig)
    if not (flags["on"] or flags["no_formula"]):
        flags["formula"] |= work in Layers(city.rigs[agent.rig].formula_layers).names()
    with cook.making_wisps():
        gc_sling(target=agent.name, work=work, **flags)
