import re

import psutil


def test_the_demo_does_real_work_and_leaves_nothing_behind(city, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    said = city.gc("demo", cwd=scratch, env={"TMPDIR": str(scratch)}).stdout
    ended = re.findall(r"^  (pass|fail) +(\S+)", said, re.MULTILINE)
    assert {
        ("fail", "fetch.attempt.1"),
        ("pass", "fetch"),
        ("pass", "implement.iteration.2"),
    } < set(ended)
    assert ended[-1] == ("pass", "release")
    assert "Greet the world when there is no name" in said
    assert "Release 1.1" in said
    assert list(scratch.iterdir()) == []
    assert not [p for p in psutil.process_iter(["cwd"]) if str(scratch) in (p.info["cwd"] or "")]
