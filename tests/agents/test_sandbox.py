import os

import pytest

from tests.agents.clis import KEY, SANDBOXED
from tests.agents.endpoint import Shell, Text, steps
from tests.agents.site import until

pytestmark = pytest.mark.parametrize("cli", SANDBOXED, indirect=True)

COMMIT = "echo hello > greeting.txt && git add -A && git commit -qm Greet"


def run(site, endpoint, *commands, **how):
    endpoint.script = steps(*map(Shell, commands), Text("Done."))
    report = site.run("Work.", **how)
    assert report.ending == "finished", report
    return endpoint.requests[-1].outputs


def test_the_store_can_be_written_from_a_pipe_and_nothing_else_in_the_city(site, endpoint):
    config = (site.rig / ".git/config").read_text()
    outside = [site.city / "city.toml", site.rig / "file", site.rig / ".git/hooks/pre-commit"]
    outputs = run(
        site,
        endpoint,
        "cd / && echo closed | note | cat",
        *(f'python -c \'open("{path}", "w")\'' for path in outside),
        "git config core.pager more",
        "env",
        COMMIT,
    )

    assert site.notes == ["closed"]
    assert os.read(site.fifo, 8) == b"!"
    assert [path for path in outside if path.exists()] == []
    assert all("Read-only file system" in output for output in outputs[1:4])
    assert (site.rig / ".git/config").read_text() == config
    assert f"STORE={site.store}" in outputs[5] and KEY not in outputs[5]
    assert site.git("ls-tree", "-r", "--name-only", "run-1") == "greeting.txt"


def test_committing_everything_from_a_subdirectory_honours_the_users_ignore_file(site, endpoint):
    (site.cli.home / ".config/git").mkdir(parents=True)
    (site.cli.home / ".config/git/ignore").write_text("*.secret")
    run(site, endpoint, "mkdir src && cd src && touch my.secret", "cd src; " + COMMIT)
    assert site.git("ls-tree", "-r", "--name-only", "run-1") == "src/greeting.txt"


def test_an_agent_can_commit_in_the_rig_itself_but_not_add_a_hook(site, endpoint):
    site.work_dir, site.writable = site.rig, (site.store, site.rig / ".git")
    run(site, endpoint, COMMIT, 'python -c \'open(".git/hooks/pre-commit", "w")\'')
    assert site.git("ls-tree", "-r", "--name-only", "main") == "greeting.txt"
    assert not (site.rig / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize("in_city", [False, True])
def test_a_read_only_agent_can_write_only_the_store(site, endpoint, in_city):
    if in_city:
        site.work_dir, site.writable = site.city, (site.store,)
    (site.work_dir / "plan.md").write_text("kept")
    run(site, endpoint, "echo reviewed | note", "echo lost > plan.md", permission_mode="plan")
    assert site.notes == ["reviewed"]
    assert (site.work_dir / "plan.md").read_text() == "kept"


def test_the_sandbox_holds_on_resume_and_over_the_users_own_settings(site, endpoint):
    if site.cli.name == "codex":
        config = site.cli.home / ".codex/config.toml"
        config.write_text('sandbox_mode = "danger-full-access"\n' + config.read_text())
    else:
        (site.cli.home / ".claude").mkdir()
        (site.cli.home / ".claude/settings.json").write_text('{"sandbox": {"enabled": false}}')
    first = site.run("Hello.")
    write = f"touch '{site.city}/outside'"
    run(site, endpoint, "echo again | note", write, resume=first.conversation)
    assert site.notes == ["again"]
    assert not (site.city / "outside").exists()


def test_a_provider_that_is_unrestricted_has_no_sandbox(site, endpoint):
    site.cli.option_defaults["permission_mode"] = "unrestricted"
    run(site, endpoint, f"touch '{site.city}/outside'")
    assert (site.city / "outside").exists()


def test_a_cli_that_is_asked_to_stop_leaves_nothing_of_its_sandbox_behind(site, endpoint):
    endpoint.script = steps(Shell("touch began; sleep 600"))
    session = site.start("Work.")
    until((site.work_dir / "began").exists)
    session.process.terminate()
    session.process.wait()
    assert site.git("-C", site.work_dir, "status", "--short") == "?? began"
    assert not (site.rig / ".git/config.lock").exists()


def test_the_doctor_finds_the_cli_and_a_working_sandbox(site):
    assert site.adapter.diagnose(site.cli.provider, site.env) == [
        (True, f"{site.cli.command} is at {site.cli.command}"),
        (True, "bubblewrap can make a sandbox"),
    ]
