import re
import time

from playwright.sync_api import expect

from tests.support.process import Process
from tests.support.waiting import DEADLINE_SECONDS


def printed_link(demo):
    deadline = time.monotonic() + DEADLINE_SECONDS
    while "Ctrl-C" not in demo.output:
        assert time.monotonic() < deadline, "the demo did not finish its samples"
        time.sleep(0.05)
    return re.search(r"http://\S+/review\S*", demo.output)[0]


def test_the_demo_opens_on_a_filled_review_page(page):
    with Process("demo", env={"SARGAS_HTTP__REVIEW_TOKEN": "the-live-servers-token"}) as demo:
        page.goto(printed_link(demo))
        page.wait_for_url(f"{demo.url}/review")
        expect(page.locator(".entry mark").first).to_be_visible()
        assert page.locator(".entry").count() >= 3
        page.keyboard.press("a")
        expect(page.locator(".outcome")).to_have_text(["✓ Agreed"])

        page.get_by_role("link", name="Overview").click()
        expect(page.locator("#precision")).to_contain_text("95% interval")
        expect(page.locator("#role-consumer .badge")).to_have_text(re.compile("Starting|Working"))
        assert "the-live-servers-token" not in demo.output
