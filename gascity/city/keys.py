"""Every key of every configuration file."""

from gascity.city import names, service_keys
from gascity.city.shapes import (
    ANY_TABLE,
    COUNT,
    DOLLARS,
    DURATION,
    FLAG,
    INTEGER,
    STRING,
    STRING_TABLE,
    STRINGS,
    Array,
    ByName,
    Scalar,
    Shape,
    Table,
    Text,
    choice,
)

_SCOPE = choice("city", "rig")
_MODE = choice("always", "on_demand")
_WAKE_MODE = choice("resume", "fresh")
_PREFIX = Text(lambda text: text and names.PREFIX.fault(text))
_ENV = ByName(STRING, names.NameRule("variable name", r"[^=\0]+", "any characters but ="))
_OPTIONS = {name: f"option_defaults.{name}" for name in ("model", "effort", "permission_mode")}

_AGENT_KEYS: dict[str, Shape] = {
    "name": STRING,
    "description": STRING,
    "dir": STRING,
    "scope": _SCOPE,
    "suspended": FLAG,
    "provider": STRING,
    "args": STRINGS,
    "option_defaults": STRING_TABLE,
    "env": _ENV,
    "work_dir": STRING,
    "start_command": STRING,
    "pre_start": STRINGS,
    "scale_check": STRING,
    "nudge": STRING,
    "min_active_sessions": COUNT,
    "max_active_sessions": INTEGER,
    "pool": Table(
        {"min": COUNT, "max": INTEGER, "check": STRING},
        ignored="drain_timeout on_death on_boot namepool",
    ),
    "idle_timeout": DURATION,
    "hang_timeout": DURATION,
    "wake_mode": _WAKE_MODE,
    "default_sling_formula": STRING,
    "prompt_template": STRING,
    "inject_fragments": STRINGS,
    "append_fragments": STRINGS,
}
_PATCH_KEYS = _AGENT_KEYS | {
    "env_remove": STRINGS,
    "pre_start_append": STRINGS,
    "inject_fragments_append": STRINGS,
}


def _agent(keys: dict[str, Shape], required: str = "") -> Table:
    return Table(
        keys,
        required=required,
        closed=False,
        elsewhere=_OPTIONS | {"command": "start_command", "prompt": "prompt_template"},
        ignored="""tmux_alias session upstream lifecycle prompt_mode prompt_flag ready_delay_ms
        ready_prompt_prefix process_names emits_permission_warning drain_timeout on_boot on_death
        namepool work_query sling_query max_session_age max_session_age_jitter
        assigned_work_defer_limit sleep_after_idle install_agent_hooks install_agent_hooks_append
        skills skills_append mcp mcp_append hooks_installed session_setup session_setup_append
        session_setup_script session_live session_live_append overlay_dir inject_assigned_skills
        attach depends_on resume_command mouse_mode fallback isolation""",
    )


AGENT_FILE = _agent(_AGENT_KEYS)
_INLINE_AGENTS = Array(_agent(_AGENT_KEYS | {"name": Text(names.AGENT.fault)}, "name"))
_AGENT_PATCHES = Array(_agent(_PATCH_KEYS, "name"))
_OVERRIDES = Array(_agent(_PATCH_KEYS | {"agent": STRING}, "agent"))
_AGENT_DEFAULTS = Table(
    {
        "provider": STRING,
        "wake_mode": _WAKE_MODE,
        "hang_timeout": DURATION,
        "default_sling_formula": STRING,
        "append_fragments": STRINGS,
    },
    ignored="model upstream allow_overlay allow_env_override skills mcp",
)
_SESSION_KEYS: dict[str, Shape] = {"name": STRING, "template": STRING, "dir": STRING, "mode": _MODE}
_NAMED_SESSIONS = Array(Table(_SESSION_KEYS | {"scope": _SCOPE}, required="template"))

_PROVIDER_KEYS: dict[str, Shape] = {
    "base": STRING,
    "command": STRING,
    "args": STRINGS,
    "args_append": STRINGS,
    "env": _ENV,
    "option_defaults": STRING_TABLE,
    "prices": Table({"input": DOLLARS, "cached": DOLLARS, "output": DOLLARS}),
    "display_name": STRING,
    "instructions_file": STRING,
}


def _provider(keys: dict[str, Shape], required: str = "") -> Table:
    return Table(
        keys,
        required=required,
        closed=False,
        elsewhere=_OPTIONS | {"cmd": "command"},
        ignored="""options_schema options_schema_merge prompt_mode prompt_flag ready_delay_ms
        ready_prompt_prefix process_names emits_permission_warning accept_startup_dialogs
        path_check supports_acp supports_hooks resume_flag resume_style resume_command
        session_id_flag fork_flag permission_modes upstream_env print_args title_model
        acp_command acp_args""",
    )


_PROVIDERS = ByName(_provider(_PROVIDER_KEYS), names.PROVIDER)
_IMPORTS = ByName(
    Table(
        {"source": STRING, "version": STRING, "transitive": FLAG},
        required="source",
        ignored="export shadow",
        elsewhere={"path": "source", "url": "source", "ref": "version", "commit": "version"},
    ),
    names.BINDING,
)
_RIG_KEYS: dict[str, Shape] = {
    "name": Text(names.RIG.fault),
    "path": STRING,
    "prefix": _PREFIX,
    "default_branch": STRING,
    "suspended": FLAG,
    "suspended_on_start": FLAG,
    "formula_vars": STRING_TABLE,
}
_RIG = Table(
    _RIG_KEYS
    | {
        "formulas_dir": STRING,
        "max_active_sessions": INTEGER,
        "includes": STRINGS,
        "imports": _IMPORTS,
        "overrides": _OVERRIDES,
        "patches": _OVERRIDES,
    },
    required="name",
    closed=False,
    ignored="default_sling_target default_sling_targets session_sleep dolt_host dolt_port",
)
_WORKSPACE = Table(
    {
        "name": STRING,
        "prefix": _PREFIX,
        "provider": STRING,
        "start_command": STRING,
        "timezone": STRING,
        "suspended": FLAG,
        "suspended_on_start": FLAG,
        "max_active_sessions": INTEGER,
        "global_fragments": STRINGS,
        "env": _ENV,
        "includes": STRINGS,
        "default_rig_includes": STRINGS,
    },
    closed=False,
    ignored="session_template install_agent_hooks isolation",
)
_DEFINITIONS: dict[str, Shape] = {
    "imports": _IMPORTS,
    "providers": _PROVIDERS,
    "agent": _INLINE_AGENTS,
    "agent_defaults": _AGENT_DEFAULTS,
    "named_session": _NAMED_SESSIONS,
}

CITY_FILE = Table(
    _DEFINITIONS
    | {
        "include": STRINGS,
        "workspace": _WORKSPACE,
        "rigs": Array(_RIG),
        "agents": _AGENT_DEFAULTS,
        "defaults": Table({"rig": Table({"imports": _IMPORTS})}),
        "patches": Table(
            {
                "agent": _AGENT_PATCHES,
                "named_session": Array(Table(_SESSION_KEYS)),
                "rigs": Array(Table(_RIG_KEYS, required="name")),
                "providers": Array(
                    _provider(
                        _PROVIDER_KEYS | {"name": STRING, "env_remove": STRINGS, "_replace": FLAG},
                        "name",
                    )
                ),
            },
            ignored="github_pr_monitor",
        ),
        "budget": Table({"daily": DOLLARS}),
        "formulas": ByName(Table({"on_fail": choice("continue", "skip")})),
        "orders": ANY_TABLE,
        **service_keys.SHAPES,
    },
    closed=False,
    elsewhere={key: f"workspace.{key}" for key in _WORKSPACE.keys},
    ignored="""upstreams storage beads session mail events usage dolt daemon api chat_sessions
    session_sleep convergence doctor maintenance service webhook webhooks github extmsg pricing
    packs""",
)
PACK_FILE = Table(
    _DEFINITIONS
    | {
        "pack": Table(
            {
                "name": STRING,
                "schema": Scalar("1 or 2", lambda value: type(value) is int and value in (1, 2)),
                "version": STRING,
                "description": STRING,
                "includes": STRINGS,
                "requires": Array(
                    Table({"scope": _SCOPE, "agent": STRING}, required="scope agent")
                ),
            },
            required="name schema",
            ignored="requires_gc",
        ),
        "patches": Table({"agent": _AGENT_PATCHES}),
        "commands": Array(
            Table(
                dict.fromkeys(("name", "script", "description", "long_description"), STRING),
                required="name script",
            )
        ),
    },
    ignored="service webhook doctor global pricing runtimes upstreams formulas",
)
COMMAND_FILE = Table({"command": STRINGS, "description": STRING, "run": STRING}, closed=False)
SITE_FILE = Table(
    {
        "workspace_name": STRING,
        "workspace_prefix": _PREFIX,
        "rig": Array(Table({"name": STRING, "path": STRING}, required="name")),
    },
    closed=False,
)
LOCK_FILE = Table(
    {
        "schema": INTEGER,
        "packs": ByName(
            Table(
                {
                    "commit": Text(
                        names.NameRule("commit", "[0-9a-f]{40,64}", "its full hash").fault
                    ),
                    "version": STRING,
                    "requested": STRINGS,
                    "fetched": Scalar("a time", lambda value: True),
                },
                required="commit",
            )
        ),
    }
)
