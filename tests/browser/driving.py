"""Drive the page as people do. With NUCLEATE_SCREENSHOTS, each inspected view is saved there."""

import os
import shutil
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=20_000)


def launch(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def inspect(page, name):
    """On a phone and on a desk: nothing is cut off, and axe-core finds nothing serious."""
    for width in (380, 1200):
        page.set_viewport_size({"width": width, "height": 800})
        violations = Axe().run(page).response["violations"]
        serious = [
            (v["id"], v["nodes"][0]["html"])
            for v in violations
            if v["impact"] in ("serious", "critical")
        ]
        assert serious == [], name
        assert page.evaluate("document.documentElement.scrollWidth") <= width, name
        if folder := os.environ.get("NUCLEATE_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{width}.png", full_page=True)


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def go(page, step):
    page.get_by_role("navigation").get_by_role("link", name=step).click()
    expect(page.locator("nav [aria-current]")).to_have_text(step)


def shown_text(page):
    """The text that a coder has before them, or None once there is no more."""
    page.wait_for_function(
        """() => document.querySelector('article') ||
            /All answers are saved. 0 texts left/.test(document.body.innerText)"""
    )
    return page.evaluate("document.querySelector('article .text')?.textContent")


def code(page, keys_for, most=10_000):
    """Code by keyboard, and give the texts."""
    seen = []
    while len(seen) < most and (text := shown_text(page)):
        page.keyboard.type(keys_for(text))
        seen.append(text)
    return seen
