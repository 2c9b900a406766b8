import re

import pytest
from playwright.sync_api import expect

from tests.formulas import step, steps
from tests.served import serving

GATED = steps(step("ship", gate={"type": "human"}))


@pytest.fixture(scope="module")
def site(town):
    with serving(town.layout) as client:
        yield client


def test_a_run_and_a_log_update_without_a_reload_or_anything_from_elsewhere(town, site, page):
    asked, complaints = [], []
    page.on("request", lambda request: asked.append(request))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    script = "echo first; await more; echo second; await end"
    root = town.sling(town.formula(steps(step("talk", script), step("last", "await go", "talk"))))
    page.goto(f"{site.link}runs/{root}")
    page.locator(".box.running", has_text="talk").click()
    expect(page.locator(".log")).to_have_text("first")
    page.get_by_text("Prompt", exact=True).click()
    town.allow(root, "more")
    expect(page.locator(".log")).to_contain_text("second")
    expect(page.get_by_text("# Your step: talk")).to_be_visible()

    page.locator("#trail a").last.click()
    expect(page.locator(".box.waiting")).to_contain_text("last")
    town.allow(root, "end")
    expect(page.locator(".box.running")).to_contain_text("last")
    town.allow(root, "go")
    expect(page.locator("h1 .state")).to_have_text("passed")
    assert sum(request.is_navigation_request() for request in asked) == 3
    assert [request.url for request in asked if not request.url.startswith(site.link)] == []
    assert complaints == []


def test_a_gate_is_approved_with_a_reason_that_outlasts_updates(town, site, page):
    other, root = (town.sling(town.formula(GATED)) for _ in range(2))
    ahead, gate = (town.bead(run, "gate-ship").id for run in (other, root))
    page.goto(site.link)
    expect(page.locator("h1")).to_have_text("2 things need you")
    reason = page.locator(f"#gate-{gate}").get_by_label("Reason")
    reason.fill("checked on staging")
    reason.press("Enter")
    town.gc("gate", "approve", ahead)
    expect(page.locator("h1")).to_have_text("1 thing needs you")
    expect(reason).to_be_focused()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(f"#passed #run-{root}")).to_be_visible()
    assert re.fullmatch(r"approved by \S+: checked on staging", town.bead(gate).close_reason)


def test_markup_in_a_title_is_shown_as_text(town, site, page):
    title = "<img src=x onerror=alert(1)><em>big</em>"
    page.goto(site.link)
    root = town.sling(town.formula(steps(step("a", title=title))), "--title", title)
    link = page.locator(f"#passed #run-{root} .title")
    expect(link).to_have_text(title)
    assert page.locator("main img, main em").count() == 0
    link.click()
    expect(page.locator(".box b")).to_have_text(title)
    assert page.locator("main img, main em").count() == 0


def test_a_request_without_the_token_is_refused_even_after_one_with_it(site, page):
    assert page.goto(site.link).status == 200
    assert page.goto(f"http://{site.host}/").status == 403
    expect(page.locator("body")).to_contain_text("gc dashboard")


def test_a_page_says_when_its_dashboard_has_stopped(town, page):
    with serving(town.layout) as passing, page.expect_response("**/changes"):
        page.goto(passing.link)
    expect(page.get_by_text("Not connected")).to_be_visible()
