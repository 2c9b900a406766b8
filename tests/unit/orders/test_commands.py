"""`gc order` in a stopped city."""

import re

from tests.unit.orders.support import STEP


def test_orders_can_be_read_run_and_paused_while_the_city_is_stopped(desk):
    city = desk.city
    desk.add('trigger = "cooldown"\ninterval = "5m"\nexec = "true"', "lint")
    desk.add(f'trigger = "manual"\nformula = "{city.formula(STEP)}"\npool = "worker"', "cook")
    desk.add('trigger = "condition"\ncheck = "test -e city.toml"\nexec = "true"', "there")
    city.configure('[orders]\nskip = ["prune", "health-patrol"]')
    assert city.gc("order", "check").stdout.splitlines() == [
        "NAME   TRIGGER    DUE  REASON",
        "cook   manual     no   manual trigger — use gc order run",
        "lint   cooldown   yes  never run",
        "there  condition  yes  its check exited 0",
    ]
    cooked = city.gc("order", "run", "cook").stdout
    assert re.fullmatch(r'Order "cook" executed: wisp mc-\w+ → gc.routed_to=worker\n', cooked)
    assert city.gc("order", "run", "lint").stdout == 'Order "lint" queued (exec)\n'
    assert "its last run, #2, is still open" in city.gc("order", "run", "lint", code=1).stderr
    city.gc("order", "pause", "there")
    assert city.gc("order", "list").stdout.splitlines() == [
        "NAME   TYPE     TRIGGER    INTERVAL/SCHED  TARGET  STATE",
        "cook   formula  manual     -               worker  -",
        "lint   exec     cooldown   5m              -       -",
        "there  exec     condition  10s             -       paused",
    ]
    entries = city.json("order", "history")["entries"]
    assert [(e["order"], e["state"]) for e in entries] == [
        *(("lint", "skipped"), ("lint", "pending"), ("cook", "running"))
    ]


def test_status_reports_a_broken_order_and_a_script_takes_only_declared_variables(desk):
    desk.add('trigger = "cooldown"\ninterval = "soon"\nexec = "true"', "bad")
    desk.add('trigger = "manual"\nexec = "true"', "good")
    [said] = desk.attention()
    assert said.startswith(f'{desk.city.root}/orders/bad.toml: order.interval: "soon"')
    refused = desk.city.gc("order", "run", "good", "--var", "BASH_ENV=x", code=1).stderr
    assert '[order.params] does not declare "BASH_ENV"' in refused
    assert desk.firings("good") == []
