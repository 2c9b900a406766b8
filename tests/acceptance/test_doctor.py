from tests.models import Crew


def findings(city, code):
    said = city.json("doctor", code=code)
    assert said["ok"] == (code == 0)
    return [(found["status"], found["name"], found["message"]) for found in said["results"]]


def test_a_sound_city_passes_and_keys_with_no_effect_are_only_warnings(city):
    city.configure("[dolt]\nport = 3307\n")
    crew = Crew(city, "min_active_sessions = 1")
    found = findings(city, 0)
    passed = {name for status, name, _ in found if status == "ok"}
    assert {"config", "provider:script", "git", "temporal", "store"} <= passed
    warnings = " ".join(message for status, _, message in found if status == "warning")
    assert "dolt" in warnings
    assert f"have no effect on {crew.name}" in warnings


def test_a_missing_cli_and_one_with_no_sandbox_are_errors_that_say_what_to_do(city):
    city.configure('[providers.gone]\nbase = "builtin:codex"\ncommand = "no-such-cli"\n')
    city.agent('provider = "gone"')
    city.agent('provider = "opencode"')
    errors = {name: message for status, name, message in findings(city, 1) if status == "error"}
    assert "no-such-cli is not on PATH; install it" in errors["provider:gone"]
    assert 'permission_mode = "unrestricted"' in errors["provider:opencode"]


def test_a_broken_file_is_named_and_the_other_checks_still_run(city):
    city.configure("[workspace")
    found = findings(city, 1)
    assert found[0][:2] == ("error", "config") and "city.toml: invalid TOML" in found[0][2]
    assert found[-1][:2] == ("ok", "store")


def test_a_running_citys_server_is_found_to_answer(town):
    assert "Temporal answers at 127.0.0.1:" in town.gc("doctor", code=None).stdout
