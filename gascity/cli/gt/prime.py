from pathlib import Path
from typing import Annotated

from typer import Option

from gascity.city.prompts import SessionContext, render_prompt
from gascity.cli import place
from gascity.cli.output import JsonFlag, command_app, print_json, say
from gascity.work import briefing, hook, mail
from gascity.work.molecules import hooks, priming, progress

app = command_app()


@app.command()
def prime(
    from_hook: Annotated[bool, Option("--hook", hidden=True)] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print your prompt, the work on your hook with its checklist, and your unread mail.

    Example: gt prime
    """
    city = place.city()
    with place.writing() as db:
        owner = hooks.caller(db)
        for root in hooks.molecules_on_hook(db, owner):
            progress.catch_up(db, root.id)
        parts = [*priming.for_hook(db, owner), mail.for_prompt(db, mail.own_names())]
        if session := owner.session:
            hook.heard(db, session)
    if agent := city.agents.get(owner.name):
        context = SessionContext(owner.name)
        if session:
            context = SessionContext(session.name, Path(session.work_dir))
        parts.insert(0, render_prompt(city, agent, context))
    text = briefing.join(*parts)
    if as_json:
        print_json({"agent": owner.name, "content": text})
    else:
        say(text.rstrip("\n"))
