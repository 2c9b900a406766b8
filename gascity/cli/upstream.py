"""The commands of upstream's programs, so that one that we lack is not taken for a typo."""

from gascity.errors import NotFoundError

_GC = """
    agent agent-script analyze bd beads build-image cities completion config context converge
    convoy costs dashboard doctor dolt dolt-cleanup event events extmsg formula github graph
    handoff help hook import init lint login logout mail maintenance mcp metrics nudge order
    pack prime prompt ready register reload restart resume rig runtime service session shell
    skill sling start status stop storage supervisor suspend trace unregister version wait
    whoami
"""
_BD = """
    activity admin ado assign audit backup batch blocked bootstrap branch children close comment
    comments compact config context cook count create create-form defer delete dep diff doctor
    dolt done duplicate duplicates edit epic export federation find-duplicates flatten forget
    formula gate gc github gitlab graph history hooks human import info init init-safety jira kv
    label linear link lint list mail memories merge-slot migrate mol new note notion onboard
    orphans ping preflight prime priority promote prune purge q query quickstart ready recall
    reclaim remember rename rename-prefix reopen repo restore rules search set-state setup ship
    show sql stale state stats status statuses supersede swarm sync tag todo types undefer
    update upgrade vc version view where worktree
"""
_GT = """
    account activity agent agents audit bead boot broadcast callbacks cat checkpoint cleanup close
    commit compact config convoy costs crew cycle daemon dashboard deacon dnd doctor dog dolt down
    escalate feed formula handoff health hooks info init install issue log mayor memories namepool
    notify orphans peek plugin polecat polecats quota ready reaper refinery release remember resume
    rig rigs role scheduler seance session show shutdown stale start status synthesis tap theme
    town trail unhook unsling up upgrade version warrant whoami witness wl worktree
"""

COMMANDS = {
    program: frozenset(names.split())
    for program, names in {"gc": _GC, "bd": _BD, "gt": _GT}.items()
}

_SUBCOMMANDS = {
    "gc agent": "resume suspend",
    "gc config": "explain",
    "gc convoy": "control delete delete-source reopen-source stranded",
    "gc formula": "version-check",
    "gc import": "check credential prune remove status upgrade why",
    "gc order": "sweep-nudge-mail sweep-tracking",
    "gc rig": "restart set-endpoint status",
    "gc runtime": "check conformance drain heartbeat undrain",
    "gc session": "close pin prune release-name rename reset submit suspend unpin",
    "gc wait": "inspect ready",
    "gt mail": "clear drain",
    "gt mol": "step wisp",
    "gt mq": "integration post-merge submit",
    "gt patrol": "digest scan",
}


def has_subcommand(program: str, group: str, name: str) -> bool:
    return name in _SUBCOMMANDS.get(f"{program} {group}", "").split()


def lacking(program: str, command: str) -> NotFoundError:
    upstream = "Gas Town" if program == "gt" else "the Go Gas City"
    return NotFoundError(
        f"`{program} {command}` is a command of {upstream} that this implementation does not have"
    )
