import pytest

from gascity.city.orders.lint import lint_orders
from gascity.city.orders.pools import agent_for
from gascity.errors import GasCityError

SCRIPT = 'exec = "true"\n'
MANUAL = 'trigger = "manual"\n' + SCRIPT
CRON = SCRIPT + 'trigger = "cron"\n'
COOLDOWN = SCRIPT + 'trigger = "cooldown"\n'


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (CRON + 'schedule = "0 3 * * *"\ntz = "Mars/Base"', 'order.tz: "Mars/Base" is not a time'),
        (CRON + 'schedule = "0 3 * * *"\ntz = "../etc"', 'order.tz: "../etc" is not a time zone'),
        (CRON + 'schedule = "0 3 * * *"\ntz = "Europe"', 'order.tz: "Europe" is not a time zone'),
        (CRON + 'schedule = "61 * * * *"', 'order.schedule: "61 * * * *" has a bad minute'),
        (CRON + 'schedule = "@daily"', 'order.schedule: "@daily" does not have five fields'),
        (CRON + 'schedule = "0 0 30 2 *"', 'order.schedule: "0 0 30 2 *" has a bad day-of-month'),
        (CRON + 'schedule = "0 0 30 2 1"', 'order.schedule: "0 0 30 2 1" never comes'),
        (CRON + 'schedule = "0 0 L * *"', 'order.schedule: "0 0 L * *" uses L or #'),
        (CRON, 'order.schedule is required with trigger = "cron"'),
        (COOLDOWN + 'interval = "soon"', 'order.interval: "soon" is not a duration'),
        (COOLDOWN + 'interval = "0s"', 'order.interval: "0s" must be more than zero'),
        (COOLDOWN + "interval = 5", "order.interval must be a string in quotes, not 5"),
        (COOLDOWN + 'intervall = "5m"', 'unknown key "order.intervall"; did you mean "interval"?'),
        (SCRIPT + 'trigger = "event"\non = "bead.*"', 'order.on: "bead.*" is not one event type'),
        (SCRIPT, "order.trigger is required"),
        (MANUAL + 'formula = "f"', "order.formula and order.exec cannot both be set"),
        (MANUAL + 'pool = "worker"', "order.pool goes only with order.formula"),
        (MANUAL + 'env.GC_CITY = "/"', "order.env.GC_CITY: the city sets this variable itself"),
        ("exec = ", "invalid TOML at line 2"),
    ],
)
def test_a_broken_order_is_refused_by_file_and_key_and_stops_no_other(desk, body, said):
    desk.add(body, "bad"), desk.add(MANUAL, "good")
    _, catalog = desk.load()
    assert list(catalog.orders) == ["good", "health-patrol", "prune"]
    with pytest.raises(GasCityError) as refused:
        catalog.find("bad")
    assert str(refused.value).startswith(f"{desk.city.root}/orders/bad.toml: {said}")


def two_rigs(desk):
    desk.place("ops/pack.toml", '[pack]\nname = "ops"\nschema = 2\n')
    desk.place("ops/agents/dog/agent.toml", 'scope = "rig"\n')
    for rig in ("api", "web"):
        (desk.city.root / rig).mkdir()
        desk.city.configure(
            f'[[rigs]]\nname = "{rig}"\npath = "{rig}"\n[rigs.imports.ops]\nsource = "./ops"\n'
        )


def test_a_rigs_pack_gives_an_instance_to_each_rig_unless_the_order_is_city_scoped(desk):
    two_rigs(desk)
    desk.place("ops/orders/test.toml", '[order]\ngate = "manual"\nformula = "f"\npool = "dog"')
    desk.place("ops/orders/sweep.order.toml", f'[order]\n{MANUAL}scope = "city"')
    desk.add(MANUAL + 'scope = "rig"', "own")
    city, catalog = desk.load()
    assert set(catalog.orders) - {"health-patrol", "prune"} == {
        *("sweep", "own:rig:api", "own:rig:web", "test:rig:api", "test:rig:web")
    }
    assert agent_for(city, catalog.find("test", "web")).name == "web/ops.dog"
    with pytest.raises(GasCityError, match="add --rig api or web"):
        catalog.find("test")


def test_city_toml_skips_caps_and_overrides_orders(desk):
    two_rigs(desk)
    desk.place("ops/orders/test.toml", f'[order]\n{COOLDOWN}interval = "5m"\nenv.A = "1"')
    desk.add(MANUAL + "enabled = false", "off")
    desk.add(MANUAL + "enabled = false", "revived")
    desk.add(MANUAL + 'skip_aliases = ["old"]', "new")
    desk.city.configure("""
        [orders]
        skip = ["prune", "old"]
        max_timeout = "2m"
        overrides = [
            { name = "test", rig = "*", env.B = "2" },
            { name = "test", rig = "api", interval = "1m", timeout = "10s" },
            { name = "revived", enabled = true },
            { name = "test", enabled = false },
            { name = "health-patrol", interval = "often" },
        ]
        """)
    _, catalog = desk.load()
    assert {key: (o.interval, o.timeout, o.env) for key, o in catalog.orders.items()} == {
        "revived": ("", 120, {}),
        "test:rig:api": ("1m", 10, {"A": "1", "B": "2"}),
        "test:rig:web": ("5m", 120, {"A": "1", "B": "2"}),
    }
    assert [message for _, message in catalog.faults] == [
        'orders.overrides[3].rig: for order "test" it must be one of "api", "web", "*"',
        'orders.overrides[4].interval: "often" is not a duration; write it like 30s, 5m or 1h30m',
    ]


def test_the_citys_own_file_replaces_a_built_in_and_takes_the_citys_zone(desk):
    desk.add(CRON + 'schedule = "0 3 * * *"', "prune")
    config = desk.city.root / "city.toml"
    config.write_text(config.read_text().replace("]\n", ']\ntimezone = "Asia/Tokyo"\n', 1))
    order = desk.load()[1].find("prune")
    assert (order.action, order.tz) == ("exec", "Asia/Tokyo")


def test_only_executable_hooks_count_and_not_those_that_forward_events(desk):
    desk.place(".beads/hooks/on_create", "#!/bin/sh\n", executable=True)
    desk.place(".beads/hooks/on_update", "#!/bin/sh\n")
    desk.place(".beads/hooks/on_close", "#!/bin/sh\n# gc-hook-stamp: 1\n", executable=True)
    assert [o.on for o in desk.load()[1].orders.values() if o.on] == ["bead.created"]


def test_lint_finds_a_missing_pool_or_formula(desk):
    desk.add('trigger = "manual"\nformula = "mol-do-work"\npool = "wroker"', "a")
    desk.add('trigger = "manual"\nformula = "nothing"\npool = "worker"', "b")
    found = [(file.name, said.split(":")[0]) for file, _, said in lint_orders(desk.city.root)]
    assert found == [("a.toml", "order.pool"), ("b.toml", "order.formula")]
