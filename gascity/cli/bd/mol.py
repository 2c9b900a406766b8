from typing import Annotated, Any

from typer import Argument, Option

from gascity.city.scopes import read_scopes
from gascity.cli import bead_views, molecule_views, place, rehearsal, values, wisps
from gascity.cli.output import JsonFlag, command_app, print_json, print_table, say
from gascity.cli.rehearsal import DryRun
from gascity.cli.variables import VarOption, parse_variables
from gascity.errors import GasCityError
from gascity.formula.library import Layers
from gascity.store import archive, beads
from gascity.store import protos as frozen
from gascity.work.molecules import burning, hooks, progress

app = command_app("Make and follow molecules.\n\nExample: bd mol pour release --var version=1.2.0")
app.add_typer(wisps.app, name="wisp")

Id = Annotated[str, Argument(metavar="ID")]


@app.command("list")
def list_(as_json: JsonFlag = False) -> None:
    """List what can be poured here: frozen protos, and formulas.

    Example: bd mol list
    """
    rig = place.city().rigs[place.scope().rig]
    layers = Layers(rig.formula_layers)
    rows = {n: molecule_views.formula_row(layers, n) | {"frozen": False} for n in layers.names()}
    with place.reading() as db:
        for proto in frozen.in_rig(db, rig.name):
            state = progress.of(db, beads.get(db, proto.bead))
            about = state.root.description.partition("\n")[0]
            rows[proto.bead] = {"description": about, "steps": len(state.steps), "frozen": True}
    listed: list[dict[str, Any]] = [
        {"id": name, **{key: row[key] for key in ("description", "steps", "frozen")}}
        for name, row in sorted(rows.items())
    ]
    if as_json:
        print_json(listed)
    else:
        kinds = {True: "frozen", False: "formula"}
        cells = ((r["id"], kinds[r["frozen"]], r["steps"], r["description"][:80]) for r in listed)
        print_table(["PROTO", "FROM", "STEPS", "DESCRIPTION"], cells)


@app.command()
def show(
    name: Id,
    parallel: Annotated[bool, Option("--parallel", "-p", help="Name what can start now.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show the steps of a molecule, a proto or a formula.

    Example: bd mol show mc-a1b --parallel
    """
    with place.reading() as db:
        known = beads.exists(db, name)
    if not known:
        rig = place.city().rigs[place.scope().rig]
        if name in (layers := Layers(rig.formula_layers)).names():
            molecule_views.print_formula(layers, name, {}, rig.formula_vars, as_json)
            return
    with place.writing() as db:
        progress.catch_up(db, name)
        state = progress.of(db, beads.get(db, name))
        issues = archive.summaries(db, [state.root, *(bead for bead, _ in state.steps)])
    ready = [bead.id for bead, standing in state.steps if standing == progress.READY]
    if as_json:
        edges = [edge for issue in issues for edge in issue.get("dependencies", ())]
        shown = {"root": issues[0], "issues": issues, "dependencies": edges}
        print_json(shown | ({"parallel": {"ready": ready}} if parallel else {}))
    else:
        say(molecule_views.progress_text(state))
        if parallel:
            say(f"Can start now, side by side: {', '.join(ready) or 'nothing'}")


@app.command()
def pour(
    proto: Annotated[str, Argument(help="A proto, or a formula's name.")],
    var: VarOption = None,
    assignee: Annotated[str, Option(help="Give it to this agent or person.")] = "",
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Make a molecule that lasts, with a bead for each step.

    Example: bd mol pour release --var version=1.2.0 --assignee worker
    """
    from gascity.work.molecules import pouring
    from gascity.work.molecules.pouring import Order, Phase

    city, order = place.city(), Order(proto, place.scope().rig, Phase.LIQUID, parse_variables(var))
    with rehearsal.writing(dry_run) as db:
        poured = pouring.pour(db, city, order)
        for root in (poured.root, *poured.others) if assignee else ():
            pouring.assign(db, root, assignee)
    molecule_views.print_poured(poured, "liquid", dry_run, as_json)


@app.command()
def bond(
    first: Annotated[str, Argument(metavar="A")],
    second: Annotated[str, Argument(metavar="B")],
    how: Annotated[
        str, Option("--type", help="sequential, parallel, or conditional (only if A fails).")
    ] = "sequential",
    var: VarOption = None,
    ephemeral: Annotated[
        bool | None, Option("--ephemeral/--pour", help="If not like the molecule.")
    ] = None,
    ref: Annotated[str, Option(help="The new root's id is MOLECULE.REF; it takes {{var}}.")] = "",
    name: Annotated[str, Option("--as", help="The name of a compound of two protos.")] = "",
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Join two protos, two molecules, or a new molecule to one that exists.

    Example: bd mol bond deploy mc-a1b --type sequential
    """
    from gascity.work.molecules import bonding, pouring

    how = values.choice("--type", how, pouring.BONDS)
    terms = bonding.Terms(how, parse_variables(var), ephemeral, ref, name)
    city, rig = place.city(), place.scope().rig
    with rehearsal.writing(dry_run) as db:
        made = bonding.join(db, city, rig, first, second, terms)
    if as_json:
        result = {"result_id": made.id, "result_type": f"compound_{made.sort}", "bond_type": how}
        print_json(result | {"spawned": len(made.ids), "id_mapping": made.ids, "dry_run": dry_run})
    else:
        new = f"; its root is {next(iter(made.ids.values()))}" if made.ids and not dry_run else ""
        verb = "Would bond" if dry_run else "Bonded"
        say(f"{verb} {first} and {second} as {made.id} ({how}){new}")


@app.command()
def current(
    name: Annotated[str, Argument(metavar="[ID]", help="If not those on your hook.")] = "",
    whose: Annotated[str, Option("--for", help="Those on this agent's hook.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Say which steps of a molecule are done, and which comes next.

    Example: bd mol current mc-a1b --json
    """
    with place.writing() as db:
        if name:
            roots = [progress.root_of(db, beads.get(db, name))]
        else:
            roots = hooks.followed_by(db, hooks.Owner(whose) if whose else hooks.caller(db))
        for root in roots:
            progress.catch_up(db, root.id)
        states = [progress.of(db, root) for root in roots]
    if as_json:
        print_json([molecule_views.progress_json(state) for state in states])
    else:
        say("\n\n".join(map(molecule_views.progress_text, states)) or "No molecule is under way.")


@app.command("progress")
def count(name: Id, as_json: JsonFlag = False) -> None:
    """Count a molecule's finished steps.

    Example: bd mol progress mc-a1b
    """
    with place.reading() as db:
        state = progress.of(db, progress.root_of(db, beads.get(db, name)))
    if as_json:
        counts = {"completed": state.count(progress.DONE), "total": len(state.steps)}
        print_json({"molecule_id": state.root.id, "molecule_title": state.root.title, **counts})
    else:
        say(molecule_views.progress_line(state))


@app.command()
def burn(
    ids: Annotated[list[str], Argument(metavar="ID...")],
    force: Annotated[bool, Option("--force", "-f", "--yes", "-y", help="Yes, for good.")] = False,
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """End molecules, finished or not, and delete their beads.

    Example: bd mol burn mc-a1b --force
    """
    with rehearsal.writing(dry_run) as db:
        burned = [burning.burn(db, beads.get(db, name)) for name in dict.fromkeys(ids)]
        if not (force or dry_run):
            raise GasCityError(
                f"this would delete {sum(len(ashes.beads) for ashes in burned)} bead(s) for good; "
                "add --force to do it, or --dry-run to list them"
            )
    gone = [bead.id for ashes in burned if ashes.deleted for bead in ashes.beads]
    left = [ashes.root.id for ashes in burned if not ashes.deleted]
    if as_json:
        counts = {"deleted_ids": gone, "deleted_count": len(gone), "expiring_ids": left}
        print_json({"molecule_id": ids[0], **counts, "dry_run": dry_run})
        return
    for ashes in burned:
        say(
            "\n".join(
                f"{'Would burn' if dry_run else 'Burned'} {b.title} ({b.id})" for b in ashes.beads
            )
        )
    if left:
        say(f"Still in use, so closed and left to expire: {', '.join(left)}")


@app.command()
def squash(
    name: Id,
    summary: Annotated[str, Option(help="The digest's text, if not a list of the steps.")] = "",
    keep_children: Annotated[bool, Option("--keep-children", help="Keep a wisp's beads.")] = False,
    dry_run: DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Close a molecule and keep a lasting digest of it. A wisp's own beads are deleted.

    Example: bd mol squash mc-a1b --summary "Released 1.2.0"
    """
    prefixes = {scope.rig: scope.prefix for scope in read_scopes(place.layout())}
    with rehearsal.writing(dry_run) as db:
        root = beads.get(db, name)
        prefix = prefixes.get(root.rig, prefixes[""])
        digest, ashes = burning.squash(db, root, prefix, summary, keep=keep_children)
    ids = [bead.id for bead in ashes.beads]
    if as_json:
        counts = {"squashed_count": len(ids), "deleted_count": len(ids) * ashes.deleted}
        made = {"molecule_id": name, "digest_id": digest.id, "squashed_ids": ids}
        print_json(made | counts | {"kept_children": not ashes.deleted, "dry_run": dry_run})
    else:
        verb = f"{'Would squash' if dry_run else 'Squashed'} {name} into"
        bead_views.print_changed([digest], verb, as_json)
