import html
import json
import re
import select
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote, urlsplit

import pytest

from gascity.city.load import load_city
from gascity.dashboard import drawing
from gascity.engine.node import Kind, Result, child_of
from gascity.store import beads, convoys, events
from gascity.store.beads import Bead
from gascity.store.sessions import Mode
from gascity.work.outline import Outline, Span
from gascity.work.sling import Terms, sling
from tests.formulas import check, step, steps
from tests.harness import City, until
from tests.served import Client, serving
from tests.staged import advance, stage, work

GATED = steps(step("ship", gate={"type": "human"}))
MARKUP = '<script>alert("x")</script>'


@pytest.fixture(scope="module")
def city(tmp_path_factory, temporal):
    """It is never started: the dashboard needs no Temporal."""
    return City(tmp_path_factory.mktemp("dashboard"), temporal)


@pytest.fixture(scope="module")
def site(city):
    with serving(city.layout) as client:
        yield client


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


@pytest.mark.parametrize(
    "path", ["/", "/runs", "/changes", "/static/live.js", "/wrong/", "/%C3%A9/"]
)
def test_a_request_without_the_token_is_refused(site, path):
    assert "link that `gc dashboard` printed" in site.page(path, 403)


def test_another_host_or_origin_is_refused_even_with_the_token(site):
    assert site.ask(Host="city.example").status == 403
    assert site.ask(Origin="http://city.example").status == 403
    assert site.ask(Host=site.host.replace("127.0.0.1", "localhost")).status == 200


def test_a_page_may_load_nothing_from_elsewhere_and_sets_no_cookie(site):
    response = site.ask()
    policy = response.headers["Content-Security-Policy"]
    assert set(re.findall(r"'[^']*'", policy)) == {"'none'", "'self'"}
    assert policy.startswith("default-src 'none'")
    assert "Set-Cookie" not in response.headers
    for asset in re.findall(r'"(static/[^"]+)"', response.read().decode()):
        assert site.page(asset)


def test_a_gate_is_decided_only_from_the_dashboards_own_page_and_only_once(city, site):
    root = stage(city, GATED)
    gate, form = city.bead(root, "gate-ship").id, {"verdict": "approve"}
    assert f'action="gates/{gate}"' in site.page()
    assert site.ask(f"gates/{gate}", form=form).status == 403
    assert site.ask(f"gates/{gate}", form=form, Origin="http://127.0.0.1:1").status == 403
    assert site.post(f"gates/{gate}", verdict="maybe").status == 400
    assert site.post(f"gates/{gate}", verdict="approve", reason="x" * 70_000).status == 413
    assert city.bead(gate).status == "open"

    assert site.post(f"gates/{gate}", verdict="reject", reason="not café time").status == 303
    assert re.fullmatch(r"rejected by \S+: not café time", city.bead(gate).close_reason)
    assert site.post(f"gates/{gate}", verdict="approve").status == 409
    advance(city, root)
    assert city.outcomes(root) == {"gate-ship": "fail", "ship": "skipped"}


def test_the_overview_tells_what_failed_and_why_and_what_it_cost(city, site):
    root = stage(city, steps(step("a"), step("b", "", "a")), "Migrate")
    work(city, root, "a", cost=1.25)
    work(city, root, "b", Result.HARD, reason="exit status 2", said="one\nno such table\n", cost=2)
    told = words(re.search(rf'<li id="run-{root}".*?</li>', site.page(), re.DOTALL)[0])
    assert re.search(r"failed Migrate .* b: exit status 2 .* no such table 2 steps .* \$3.25", told)
    assert root in site.page("runs?state=fail&q=migr")
    assert root not in site.page("runs?state=pass") + site.page("runs?q=m%25e")


def test_a_step_shows_each_attempts_prompt_log_check_and_cost(city, site):
    root = stage(city, steps(step("fix", check=check(city.script("true"), 3))))
    work(city, root, "fix.iteration.1", said="first try", cost=0.5)
    work(city, root, "fix", Result.TRANSIENT, said="3 tests failed", mode=Mode.CHECK)
    work(city, root, "fix.iteration.2", None, said="second try", cost=1)
    page = site.page(f"steps/{city.steps(root)['fix'].id}")
    assert re.search(
        r"fix running .* Attempt 2 of 3 .* Cost \$1.50 Tokens 2,400 in, 0 cached, 68 out"
        r" .* Please do fix.iteration.2 Log second try Check 1 failed .* 3 tests failed"
        r" Attempt 1 done .* \$0.5000 .* first try",
        words(page),
    )
    assert "data-poll" in page
    assert "data-poll" not in site.page(f"runs/{root}")


def test_only_the_end_of_a_huge_log_is_read(city, site):
    root = stage(city, steps(step("a")))
    with work(city, root, "a", said="the start\n").stdout.open("r+b") as log:
        log.seek(1 << 34)
        log.write(b"\n\x1b[31mthe end\x1b[0m \xff\n")
    page = site.page(f"steps/{city.steps(root)['a'].id}")
    assert ">the end \ufffd<" in page
    assert "the start" not in page


def test_a_models_stream_is_shown_as_text(city, site):
    root = stage(city, steps(step("a")))
    said = {"type": "assistant", "message": {"content": [{"type": "text", "text": "All done"}]}}
    work(city, root, "a", said=json.dumps(said), mode=Mode.HEADLESS, base="claude")
    assert ">All done</pre>" in site.page(f"steps/{city.steps(root)['a'].id}")


def test_markup_is_text_on_every_page(city, site):
    city.write("orders/o.toml", f"[order]\ndescription='{MARKUP}'\ntrigger='manual'\nexec='true'\n")
    root = stage(city, steps(step("a", MARKUP, title=MARKUP)), MARKUP)
    session = work(city, root, "a", Result.HARD, reason=MARKUP, said=MARKUP).directory.name
    inner = (f"runs/{root}", f"steps/{city.steps(root)['a'].id}", f"sessions/{session}")
    for path in ("", "runs", "orders", "events", f"runs?q={quote(MARKUP)}", *inner):
        page = site.page(path)
        assert MARKUP not in page
        assert MARKUP in words(page), path
    assert MARKUP not in site.page(f"steps/{quote(MARKUP)}", 404)


def test_the_agents_page_counts_sessions_against_each_pools_cap(city, site):
    root = stage(city, steps(step("solo")))
    session = work(city, root, "solo", None).directory.name
    told = words(site.page("agents"))
    assert re.search(r"worker running script \d of 8", told)
    assert f"{session} solo {root}" in told


def test_a_long_run_opens_at_the_step_that_is_under_way(city, site):
    root = stage(city, steps(*(step(f"s{n}") for n in range(250))))
    work(city, root, "s140", None)
    assert "108–207 of 250" in words(site.page(f"runs/{root}"))
    assert "201–250 of 250" in words(site.page(f"runs/{root}?from=200"))
    assert "108–207 of 250" in words(site.page(f"runs/{root}?from={'9' * 30}"))


def test_boxes_stand_after_their_needs_and_clear_of_each_other(city):
    wide = [step(name, "", "a") for name in "bcd"]
    root = stage(city, steps(step("a"), *wide, step("e", "", "b"), step("f", "", *"acde")))
    with city.store.read() as db:
        boxes = Outline(db, root).boxes(db, 0, 10)
    at = {box.label: (x, y) for box, x, y in drawing.graph(boxes).boxes}
    assert at["a"][0] < at["b"][0] == at["c"][0] == at["d"][0] < at["e"][0] < at["f"][0]
    assert at["b"][1] + drawing.HEIGHT < at["c"][1] < at["d"][1] - drawing.HEIGHT
    labels = {box.id: box.label for box in boxes}
    assert [labels[need] for need in boxes[-1].needs] == ["c", "d", "e"]


def test_a_drains_items_are_drawn_before_it_and_lead_to_their_own_runs(city, site):
    members = [Bead(id=f"mc-m{n}", rig="", title=f"member {n}") for n in (1, 2)]
    item = city.formula(steps(step("work", "{{issue}}")))
    parent = city.formula(steps(step("each", drain={"formula": item}), step("end", "", "each")))
    config = load_city(city.layout)
    with city.store.write() as db:
        beads.insert(db, *members)
        batch = Bead(id="mc-batch", rig="", title="batch", type=convoys.TYPE)
        convoys.insert(db, batch, [member.id for member in members])
        root = sling(db, config, config.agent("worker"), batch.id, Terms(on=parent)).runs[0]
    advance(city, root)
    child = child_of(city.steps(root)["each.item.1"].id)
    advance(city, child)
    rows = re.findall(r'<td><a href="(steps/[^"]+)">([^<]+)', site.page(f"runs/{root}"))
    assert [label for _, label in rows] == ["each.item.1", "each.item.2", "each", "end"]
    assert f'href="runs/{child}"' in site.page(rows[0][0])
    assert f'href="runs/{root}"' in site.page(f"runs/{child}")


def test_a_night_at_a_gate_does_not_crowd_the_work_off_the_timeline():
    def box(name, kind, start, end):
        return SimpleNamespace(id=name, kind=kind, spans=[Span(start, end, "pass")])

    night = [
        box("a", Kind.WORK, 0, 60),
        box("g", Kind.GATE, 60, 9000),
        box("b", Kind.WORK, 9000, 9020),
    ]
    bars = drawing.timeline(night).bars
    assert [bars[name][0][1:] for name in "agb"] == [(0, 60), (60, 20), (80, 20)]


def test_the_stream_speaks_only_after_a_commit_and_once_for_many(city, site):
    with site.ask("changes") as stream:
        assert stream.read1() == b"data: changed\n\n"
        with city.store.read():
            assert not select.select([stream], [], [], 0)[0]
        for _ in range(50):
            with city.store.write(durable=False) as db:
                events.emit(db, "test.happened")
        assert 1 <= stream.read1().count(b"data: changed") < 10
    until(lambda: not any((city.store.directory / "bell").iterdir()), "the stream to be let go")


def test_a_broken_configuration_is_a_concern_and_not_a_crash(tmp_path, temporal):
    broken = City(tmp_path, temporal)
    broken.configure("[[[")
    with serving(broken.layout) as site:
        assert "The configuration is broken" in site.page()
        assert "invalid TOML" in site.page("orders", 409)


def test_the_command_keeps_the_token_off_the_browsers_command_line_and_stops_cleanly(city):
    opened = city.root / "opened"
    browser = city.root / city.script(f'echo "$1" > {opened}.new; mv {opened}.new {opened}')
    with subprocess.Popen(
        ["gc", "dashboard"],
        cwd=city.root,
        env=city.env | {"BROWSER": str(browser)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        try:
            site = Client(command.stdout.readline().removeprefix("Dashboard: ").strip())
            stream = site.ask("changes")
            until(opened.exists)
            relay = Path(urlsplit(opened.read_text().strip()).path)
            assert site.link in relay.read_text()
            assert relay.stat().st_mode & 0o077 == 0
            port = urlsplit(site.link).port
            assert "Address already in use" in city.gc("dashboard", "--port", port, code=1).stderr
        finally:
            command.send_signal(signal.SIGTERM)
        rest = "".join(command.communicate())
    assert (command.returncode, relay.exists(), stream.read()[:5]) == (0, False, b"data:")
    assert urlsplit(site.link).path not in rest + opened.read_text()
    assert "Traceback" not in rest
