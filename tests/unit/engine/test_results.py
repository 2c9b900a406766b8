import pytest

from gascity.engine.results import Closing, Contract, classify


@pytest.mark.parametrize(
    ("closing", "result", "reason"),
    [
        (Closing("pass"), "pass", ""),
        (Closing("pass", failure_reason="x"), "transient", "pass_with_failure_metadata"),
        (
            Closing("pass", undelivered="missing_required_artifact"),
            "transient",
            "missing_required_artifact",
        ),
        (Closing("fail", "transient", "flaky"), "transient", "flaky"),
        (Closing("fail", "transient"), "transient", "unspecified"),
        (Closing("fail", "hard", "no"), "hard", "no"),
        (Closing("fail"), "hard", "unspecified"),
        (Closing("fail", "odd"), "transient", "unknown_failure_class"),
        (Closing(), "transient", "missing_outcome"),
        (Closing("canceled"), "canceled", "canceled"),
        (Closing("done"), "transient", "invalid_outcome_value"),
    ],
)
def test_an_attempt_is_classified_by_what_it_was_closed_with(closing, result, reason):
    assert classify(closing, Contract.ATTEMPT) == (result, reason)


def test_only_a_plain_step_passes_with_no_outcome():
    assert classify(Closing(), Contract.PLAIN) == ("pass", "")
    assert classify(Closing(), Contract.STRICT) == ("transient", "missing_outcome")


def test_a_plain_step_with_a_misspelt_outcome_does_not_pass():
    assert classify(Closing("failed"), Contract.PLAIN) == ("transient", "invalid_outcome_value")
