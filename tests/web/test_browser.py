"""What only a real browser shows: the keyboard, cookies, Origin and the content policy."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness import lacking

MARKUP = "\n<script>document.title = 'ran'</script><b>Oslo</b>"


@pytest.fixture
def tab():
    chromium = shutil.which("chromium")
    if not chromium:
        lacking("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


def test_an_operator_signs_in_and_settles_a_conflict_by_keyboard(locked, tab):
    def tab_to(selector):
        for _ in range(30):
            tab.keyboard.press("Tab")
            if tab.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"the keyboard does not reach {selector}")

    team = locked.db.team("browsed")
    for agent, text in [("ci", MARKUP), ("scout", "Lima")]:
        team.remember(text, key="city", agent=agent, vector=[1, 0])
    requested = []
    tab.on("request", lambda request: requested.append(request.url))

    tab.goto(f"{locked.url}/conflicts?team=browsed")
    expect(tab.get_by_label("API key")).to_be_focused()
    tab.keyboard.insert_text(locked.server.new_key(role="write", teams=["browsed"]))
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    tab_to("[name=winner]")
    tab.keyboard.press("ArrowDown")
    tab_to("[name=reason]")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")

    assert [memory.text for memory in team.list()] == [MARKUP]
    assert tab.locator(".claim .text").text_content() == MARKUP
    assert (tab.locator("textarea").input_value(), tab.title()) == (MARKUP, "Memory · recalld")
    expect(tab.locator("header")).to_have_css("display", "flex")  # The policy lets the style in.
    assert all(url.startswith(locked.url) for url in requested)
