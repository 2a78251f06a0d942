import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import launch


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def open_page(browser):
    """Opens a link in a browser profile of its own. No script may fail, nor leave the service."""
    faults = []

    def open_page(link):
        page = browser.new_context(viewport={"width": 1200, "height": 800}).new_page()
        origin = link.split("/#")[0]
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.on(
            "request",
            lambda r: origin in r.url or r.url.startswith("data:") or faults.append(r.url),
        )
        page.set_default_timeout(20_000)
        page.goto(link)
        return page

    yield open_page
    assert faults == []
