import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import PHONE, launch, settle


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def open_page(browser):
    """Opens a link in a browser profile of its own. No script may fail, nor leave the service."""
    faults, contexts = [], []

    def open_page(link, **options):
        contexts.append(browser.new_context(viewport=PHONE, **options))
        page = contexts[-1].new_page()
        origin = link.split("/#")[0]
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        page.on(
            "request",
            lambda r: origin in r.url or r.url.startswith("data:") or faults.append(r.url),
        )
        page.set_default_timeout(30_000)
        page.goto(link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def visit(api, open_page):
    """Opens the page as a lead, at an address or at a view of a study."""

    def visit(place="", view="", server=api):
        page = open_page(f"{server.url}/#token={server.token}")
        settle(page)
        place = place.replace("/v1/studies", "study").replace("/v1/corpora", "corpus")
        page.goto(f"{server.url}/#/{place}/{view}")
        page.reload()
        settle(page)
        return page

    return visit
