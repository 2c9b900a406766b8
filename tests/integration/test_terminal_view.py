import os
import pty
import re
import signal
import subprocess
import sys

from rich.console import Console

from gascity.cli import lanes
from gascity.cli.live_graph import Frame
from gascity.engine.node import Result
from gascity.store import runs
from gascity.work.outline import Outline
from tests.formulas import step, steps
from tests.staged import stage, work

DIAMOND = steps(
    step("plan"),
    step("code", "", "plan", retry={"max_attempts": 3}),
    step("docs", "", "plan"),
    step("ship", "", "code", "docs"),
)
COLOUR = re.compile(r"\x1b\[(\d+;)*3\d")


def frame(city, root, width=100, height=30):
    console = Console(width=width, height=height, color_system=None)
    with city.store.read() as db, console.capture() as captured:
        console.print(Frame(db, runs.named(db, root), Outline(db, root), height))
    return re.sub(r"\d+\.\ds|\d+s", "0.0s", captured.get()).strip().splitlines()


def on_a_terminal(city, root, then, **env):
    """What `gc run watch` writes, and its exit status. `then` is called once it has drawn."""
    ours, theirs = pty.openpty()
    watcher = subprocess.Popen(
        ["gc", "run", "watch", root],
        cwd=city.root,
        env=city.env | {"TERM": "xterm", "COLUMNS": "100", "LINES": "30"} | env,
        stdout=theirs,
        stderr=theirs,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    written = b""
    try:
        while chunk := os.read(ours, 65536):
            written += chunk
            if then and b"The city is stopped" in written:
                then, _ = None, then(watcher)
    except OSError:  # How Linux says that the other end is closed.
        pass
    finally:
        os.close(ours)
    return written.decode(), watcher.wait()


def test_the_graph_shows_state_attempt_agent_time_and_cost(city):
    root = stage(city, DIAMOND, "Add a cache")
    work(city, root, "plan", cost=1.5)
    work(city, root, "code.attempt.1", Result.TRANSIENT, reason="network down", cost=1)
    work(city, root, "code.attempt.2", None, cost=0.25)
    assert frame(city, root) == [
        f"{root}  Add a cache  1/4 steps · 0.0s · $2.75",
        "    STEP  STATE    TRY  AGENT   TIME  COST",
        "✓   plan  pass          worker  0.0s  $1.50",
        "├─● code  running  2/3  worker  0.0s  $1.25  network down",
        "○ │ docs  queued        worker",
        "○─╯ ship  waiting       worker",
        "Ctrl-C detaches, and the run goes on.",
    ]
    assert frame(city, root, width=38)[3] == "├─● code  running  2/3  0.0s  $1.25"


def test_a_long_run_is_cut_to_the_window_around_what_is_running(city):
    root = stage(city, steps(*(step(f"s{n}") for n in range(300))))
    work(city, root, "s200", None)
    lines = frame(city, root, height=15)
    assert (len(lines), lines[2], lines[-2]) == (11, "⋮ 198 earlier", "⋮ 96 later")
    assert lines[5].split()[:3] == ["●", "s200", "running"]


def test_edges_give_way_when_there_are_too_many_to_follow():
    fan = {"a": [], **{str(n): ["a"] for n in range(20)}, "z": [str(n) for n in range(20)]}
    assert set(lanes.margins(fan)) == {lanes.MARK}


def test_users_text_is_neither_markup_nor_control_characters(city):
    root = stage(city, steps(step("a")), "[red]x[/] :smile:")
    work(city, root, "a", Result.HARD, reason="\x1b[2Jgone [/b]")
    drawn = "\n".join(frame(city, root))
    assert "[red]x[/] :smile:" in drawn
    assert r"\x1b[2Jgone [/b]" in drawn


def test_on_a_terminal_it_draws_until_the_run_ends(city):
    root = stage(city, steps(step("only")))
    written, code = on_a_terminal(city, root, lambda _: work(city, root, "only"))
    assert code == 0
    assert re.search(rf"○.*only.*queued.*✓.*only.*pass.*Run {root} passed", written, re.DOTALL)
    assert COLOUR.search(written)


def test_ctrl_c_detaches_and_no_color_is_honoured(city):
    root = stage(city, DIAMOND)
    work(city, root, "plan")
    written, code = on_a_terminal(city, root, lambda w: w.send_signal(signal.SIGINT), NO_COLOR="1")
    assert code == 130
    assert written.rstrip().endswith(f"To end it: gc run cancel {root}")
    assert written.rindex("\x1b[?25h") > written.rindex("\x1b[?25l"), "the cursor stays hidden"
    assert not COLOUR.search(written)


def test_piped_it_prints_plain_lines_and_does_not_import_rich(city):
    root = stage(city, steps(step("only")))
    work(city, root, "only")
    entry = "from gascity.cli.main import gc; gc()"
    done = city.command(sys.executable, "-X", "importtime", "-c", entry, "run", "watch", root)
    assert re.fullmatch(rf"  pass     only  \(\S+\)\nRun {root} passed after \S+\n", done.stdout)
    assert not re.search(r"\| +rich$", done.stderr, re.MULTILINE)


def test_a_formulas_graph_is_printed_with_its_titles_quoted(city):
    name = city.formula(steps(step("a", title='Say "<hi>" \\o/'), step("end", "", "a")))
    assert city.gc("formula", "show", name, "--graph", "mermaid").stdout.splitlines() == [
        "flowchart TD",
        '  s1["Say #34;#60;hi#62;#34; #92;o/<br>a"]',
        '  s2["end<br>end"]',
        "  s1 --> s2",
    ]
    assert city.gc("formula", "show", name, "--graph", "dot").stdout.splitlines()[2:] == [
        r'  s1 [label="Say \"<hi>\" \\o/\na"];',
        r'  s2 [label="end\nend"];',
        "  s1 -> s2;",
        "}",
    ]
