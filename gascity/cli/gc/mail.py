import re
from typing import Annotated, Any

import typer
from typer import Argument, Option

from gascity.city.scopes import read_scopes
from gascity.cli import place, values
from gascity.cli.output import JsonFlag, command_app, print_result, print_table, say
from gascity.errors import GasCityError
from gascity.store import messages
from gascity.store.beads import Bead
from gascity.store.database import Db
from gascity.work import mail

app = command_app('Send and read mail.\n\nExample: gc mail send mayor "The build is green"')

Id = Annotated[str, Argument(metavar="ID")]
Ids = Annotated[list[str], Argument(metavar="ID...")]
Whose = Annotated[str | None, Argument(metavar="NAME", help="Whose mail, if not your own.")]
Subject = Annotated[str, Option("--subject", "-s", help="The subject.")]
Body = Annotated[str | None, Option("--message", "-m", "--body", help="The body.")]
Stdin = Annotated[bool, Option("--stdin", help="Read the body from standard input.")]
Notify = Annotated[bool, Option("--notify", help="Also give the recipient a turn now.")]


@app.command()
def send(
    words: Annotated[list[str] | None, Argument(metavar="TO [BODY]")] = None,
    subject: Subject = "",
    body: Body = None,
    stdin: Stdin = False,
    to: Annotated[str, Option(help="The same as TO.")] = "",
    human: Annotated[bool, Option("--human", help="The same as --to human.")] = False,
    everyone: Annotated[bool, Option("--all", help="To every other live session.")] = False,
    sender: Annotated[str, Option("--from", help="Sign it with this name.")] = "",
    notify: Notify = False,
    as_json: JsonFlag = False,
) -> None:
    """Send a message to an agent, a session or `human`.

    Example: gc mail send mayor -s "Need a decision" -m "Postgres or SQLite?" --notify
    """
    rest = list(words or ())
    if not (to or human or everyone) and rest:
        to = rest.pop(0)
    if bool(to) + human + everyone != 1:
        raise GasCityError("name one recipient, or use --all")
    text = _body(rest, body, stdin)
    with place.writing() as db:
        sender = sender or db.actor
        names = mail.everyone(db, sender) if everyone else _mailboxes(db, to or mail.HUMAN)[:1]
        if not names:
            raise GasCityError("no other session is live, so --all has no one to send to")
        sent = [mail.send(db, _prefix(), sender, name, subject, text) for name in names]
        for message in sent if notify else ():
            mail.notify(db, message)
    _print_sent("send", sent, notify, as_json)


@app.command()
def reply(
    message_id: Id,
    words: Annotated[list[str] | None, Argument(metavar="BODY")] = None,
    subject: Subject = "",
    body: Body = None,
    stdin: Stdin = False,
    notify: Notify = False,
    as_json: JsonFlag = False,
) -> None:
    """Answer a message's sender, in the same thread.

    Example: gc mail reply mc-a1b -m "SQLite"
    """
    if not (text := _body(words or [], body, stdin)).strip() and not subject.strip():
        raise GasCityError("a reply needs a subject or a body")
    with place.writing() as db:
        first = messages.get(db, message_id)
        answer = mail.send(db, _prefix(), db.actor, first.created_by, subject, text, first)
        if notify:
            mail.notify(db, answer)
    _print_sent("reply", [answer], notify, as_json)


@app.command()
def inbox(
    name: Whose = None,
    address: Annotated[str | None, Option(help="The same as NAME.")] = None,
    everything: Annotated[bool, Option("--all", help="Those already read too.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List unread mail, oldest first.

    Example: gc mail inbox mayor
    """
    with place.reading() as db:
        names = _mailboxes(db, name or address)
        found = messages.addressed_to(db, names, only_unread=not everything)
    if as_json:
        listed = [messages.as_json(message) for message in found]
        print_result(recipient=names[0], recipients=names, messages=listed)
    elif found:
        rows = ((m.id, m.created_by, m.title[:120], m.description[:60]) for m in found)
        print_table(["ID", "FROM", "SUBJECT", "BODY"], rows)
    else:
        say(f"No {'' if everything else 'unread '}messages for {names[0]}")


@app.command()
def check(
    name: Whose = None,
    inject: Annotated[
        bool, Option("--inject", help="Print the mail for a prompt, and always exit 0.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Exit 0 if there is unread mail, and 1 if there is none.

    Example: gc mail check && gc mail inbox
    """
    with place.reading() as db:
        names = _mailboxes(db, name)
        unread = messages.count(db, names)
        text = mail.for_prompt(db, names) if inject else ""
    if as_json:
        print_result(recipient=names[0], unread=unread, **({"text": text} if inject else {}))
    elif text:
        enclosed = re.sub(r"(?i)<(?=\s*/?\s*system-reminder)", "&lt;", text)
        say(f"<system-reminder>\n{enclosed}\n</system-reminder>")
    elif unread:
        say(f"{unread} unread message(s) for {names[0]}")
    if not (unread or inject):
        raise typer.Exit(1)


@app.command()
def count(name: Whose = None, as_json: JsonFlag = False) -> None:
    """Count the mail that is not archived.

    Example: gc mail count --json
    """
    with place.reading() as db:
        names = _mailboxes(db, name)
        total, unread = messages.count(db, names, only_unread=False), messages.count(db, names)
    if as_json:
        print_result(recipient=names[0], recipients=names, total=total, unread=unread)
    else:
        say(f"{total} total, {unread} unread for {names[0]}")


@app.command()
def read(message_id: Id, as_json: JsonFlag = False) -> None:
    """Show a message and mark it read.

    Example: gc mail read mc-a1b
    """
    with place.writing() as db:
        message = mail.mark(db, message_id, "mail.read", read=True)
    _print_message(message, as_json)


@app.command()
def peek(message_id: Id, as_json: JsonFlag = False) -> None:
    """Show a message and leave it unread.

    Example: gc mail peek mc-a1b
    """
    with place.reading() as db:
        message = messages.get(db, message_id)
    _print_message(message, as_json)


@app.command()
def thread(message_id: Id, as_json: JsonFlag = False) -> None:
    """Show the conversation that a message is part of.

    Example: gc mail thread mc-a1b
    """
    with place.reading() as db:
        if not (found := messages.in_thread(db, thread_id := message_id)):
            message = messages.get(db, message_id)
            thread_id = messages.tag(message, messages.THREAD) or message_id
            found = messages.in_thread(db, thread_id) or [message]
    if as_json:
        print_result(thread_id=thread_id, messages=[messages.as_json(m) for m in found])
    else:
        say("\n\n".join(map(_letter, found)))


@app.command()
def mark_read(ids: Ids, as_json: JsonFlag = False) -> None:
    """Mark messages read.

    Example: gc mail mark-read mc-a1b
    """
    _mark(ids, "read", as_json)


@app.command()
def mark_unread(ids: Ids, as_json: JsonFlag = False) -> None:
    """Mark messages unread.

    Example: gc mail mark-unread mc-a1b
    """
    _mark(ids, "unread", as_json)


@app.command()
def archive(ids: Ids, as_json: JsonFlag = False) -> None:
    """Take messages out of their mailbox, by closing their beads.

    Example: gc mail archive mc-a1b mc-c2d
    """
    _put_away(ids, "archive", as_json)


@app.command()
def delete(ids: Ids, as_json: JsonFlag = False) -> None:
    """Like archive, with the event mail.deleted. `bd delete` removes a message for good.

    Example: gc mail delete mc-a1b
    """
    _put_away(ids, "delete", as_json)


def _mailboxes(db: Db, name: str | None) -> list[str]:
    if name is None:
        return mail.own_names()
    return mail.mailboxes(db, name, place.scope().rig, lambda: place.city().agents)


def _prefix() -> str:
    return read_scopes(place.layout())[0].prefix


def _body(words: list[str], body: str | None, stdin: bool) -> str:
    if words and body is not None:
        raise GasCityError(f'the body is given twice: with -m, and as "{" ".join(words)[:60]}"')
    return values.text_or_file("body", " ".join(words) if words else body, None, stdin) or ""


def _mark(ids: list[str], state: str, as_json: bool) -> None:
    with place.writing() as db:
        for message_id in ids:
            mail.mark(db, message_id, f"mail.marked_{state}", read=state == "read")
    if as_json:
        _print_action(f"mark-{state}", id=ids[0], ids=ids, count=len(ids))
    else:
        say("\n".join(f"Marked {message_id} as {state}" for message_id in ids))


def _put_away(ids: list[str], verb: str, as_json: bool) -> None:
    with place.writing() as db:
        done = {one: mail.put_away(db, one, f"{verb}d") for one in dict.fromkeys(ids)}
    if as_json:
        already = not any(done.values())
        _print_action(verb, id=ids[0], ids=list(done), count=len(done), already_done=already)
        return
    for one, fresh in done.items():
        say(f"{verb.title()}d message {one}" if fresh else f"Already {verb}d {one}")


def _print_action(action: str, **fields: Any) -> None:
    print_result(command=f"mail.{action}", action=action, **fields)


def _print_sent(action: str, sent: list[Bead], notify: bool, as_json: bool) -> None:
    if not as_json:
        say("\n".join(f"Sent message {message.id} to {message.assignee}" for message in sent))
        return
    omitted = ("body", "created_at", "read")
    brief = [{k: v for k, v in messages.as_json(m).items() if k not in omitted} for m in sent]
    notified = notify and sent[0].assignee != mail.HUMAN
    _print_action(
        action, id=sent[0].id, message=brief[0], messages=brief, count=len(sent), notified=notified
    )


def _print_message(message: Bead, as_json: bool) -> None:
    if as_json:
        print_result(message=messages.as_json(message))
    else:
        say(_letter(message))


def _letter(message: Bead) -> str:
    return (
        "ID:      {id}\nFrom:    {from}\nTo:      {to}\nSubject: {subject}\nSent:    {created_at}"
        "\n\n{body}".format_map(messages.as_json(message))
    ).rstrip()
