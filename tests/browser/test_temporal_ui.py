from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from gascity.orchestrator import control
from gascity.store import orders
from tests.formulas import step, steps
from tests.harness import unique


@pytest.fixture(scope="module")
def page(browser):
    """One for all, since the UI takes seconds to load with an empty cache."""
    with browser.new_context(viewport={"width": 1400, "height": 1000}) as context:
        yield context.new_page()


def in_a_frame(page, text):
    """The UI puts each piece of Markdown in a frame of its own."""
    return page.frame_locator(f"iframe[src*='{text}']")


def test_a_run_shows_its_formula_and_title_its_activities_and_a_table_of_its_steps(town, page):
    flaky = step("fetch", "[ $GC_ATTEMPT = 2 ] || exit 75; await go", retry={"max_attempts": 2})
    formula = town.formula(steps(flaky, step("ship", "", "fetch"), description="Ship the cache"))
    root = town.sling(formula)
    page.goto(control.run_page(town.layout, root))
    for label in ("fetch · attempt 1 · worker", "fetch · attempt 2 · worker"):
        expect(page.get_by_text(label).first).to_be_visible()

    page.get_by_text("User Metadata").first.click()
    expect(in_a_frame(page, formula).locator("body")).to_contain_text(f"{formula}: Ship the cache")
    rows = in_a_frame(page, "Attempt").get_by_role("row")
    expect(rows.filter(has_text="fetch.attempt.1")).to_contain_text("fail")
    expect(rows.filter(has_text="fetch.attempt.2")).to_contain_text("active")
    expect(rows.filter(has_text="ship")).to_contain_text("waiting")
    town.allow(root, "go")


def test_a_failed_run_shows_as_failed_with_its_step_and_reason(town, page):
    root = town.run(steps(step("migrate", "exit 3")))
    page.goto(control.run_page(town.layout, root))
    expect(page.get_by_test_id("workflow-status").first).to_contain_text("Failed")
    expect(page.get_by_text("migrate: exit status 3").first).to_be_visible()


def test_runs_are_filtered_by_city_rig_formula_and_order(town, page, tmp_path):
    rig, order, formula = unique("rig"), unique("order"), town.formula(steps(step("a")))
    town.gc("rig", "add", tmp_path, "--name", rig)
    agent = town.agent(scope="rig")
    in_rig = town.sling(formula, agent=f"{rig}/{agent}")
    town.write(
        f"orders/{order}.toml",
        f'[order]\ntrigger = "manual"\nformula = "{formula}"\npool = "worker"\n',
    )
    town.gc("order", "run", order)
    with town.store.read() as db:
        ordered = orders.latest(db, order).run
    other = town.run(steps(step("b")))
    assert town.outcome(in_rig) == town.outcome(ordered) == "pass"

    listing = control.run_page(town.layout, other).rpartition("/")[0]
    for query, wanted in {
        f'City="my-city" AND Formula="{formula}"': {in_rig, ordered},
        f'Rig="{rig}"': {in_rig},
        f'OrderName="{order}"': {ordered},
    }.items():
        page.goto(f"{listing}?query={quote(query)}")
        for run in wanted:
            expect(page.get_by_role("link", name=f"{run}@")).to_be_visible()
        expect(page.get_by_role("link", name="@")).to_have_count(len(wanted))
