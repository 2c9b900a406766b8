from pathlib import Path
from typing import Annotated

import typer

from gascity.city.prompts import SessionContext, render_prompt
from gascity.cli import addressing, place
from gascity.cli.output import JsonFlag, command_app, print_result, say
from gascity.errors import GasCityError
from gascity.store import runs
from gascity.work import briefing, mail

app = command_app()


@app.command()
def prime(
    agent: Annotated[str, typer.Argument(metavar="[AGENT]", help="If not this session's.")] = "",
    strict: Annotated[bool, typer.Option("--strict", "--hook", hidden=True)] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print an agent's prompt. Inside a session, its step and its unread mail follow.

    Example: gc prime mayor
    """
    city, news = place.city(), []
    with place.reading() as db:
        own = addressing.own_session(db)
        if own and agent in ("", own.name, own.pool):
            pool, context = own.pool, SessionContext(own.name, Path(own.work_dir))
            for step in runs.held_by(db, own.id):
                news += [briefing.for_step(db, city.layout, step), briefing.closing(step)]
            news.append(mail.for_prompt(db, [own.name, own.pool]))
        elif agent:
            name, pool = addressing.names(db, agent)
            context = SessionContext(name)
        else:
            raise GasCityError("this is not inside a session; name an agent: gc prime AGENT")
    text = briefing.join(render_prompt(city, city.agent(pool), context), *news)
    if as_json:
        print_result(agent=pool, content=text, bytes=len(text.encode()))
    else:
        say(text.rstrip("\n"))
