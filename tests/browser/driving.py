"""Drive the page as people do, by keyboard and on a phone.

With NUCLEATE_SCREENSHOTS, each inspected view is saved in that folder.
"""

import os
import re
import shutil
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PHONE, DESK = {"width": 390, "height": 800}, {"width": 1200, "height": 800}
# Marks the controls in view, each of which loses its mark once it has had the focus.
MARK_CONTROLS = """() => {
  const within = document.querySelector("dialog[open]") ?? document;
  const all = within.querySelectorAll("a, button:enabled, input, select, textarea, summary");
  window.unreached = new Set([...all].filter((one) => one.checkVisibility()));
  unreached.delete(document.activeElement);
  for (const one of unreached) one.addEventListener("focus", () => unreached.delete(one));
  return unreached.size;
}"""
UNREACHED = "[...unreached].filter((one) => one.isConnected).map((one) => one.outerHTML)"
API_WORDS = re.compile(r"\b(GET|POST|PUT) /|/v1/(studies|corpora)|`|\b[a-z]+_(column|id|rows)\b")
expect.set_options(timeout=30_000)


def launch(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


def settle(page):
    page.wait_for_function(
        "() => document.querySelector('h1') && "
        "!document.querySelector('[aria-busy=true], [aria-disabled=true]')"
    )


def inspect(page, name):
    """Nothing is cut off, axe-core finds nothing, Tab reaches all, and no message names the API."""
    for size in (DESK, PHONE):
        page.set_viewport_size(size)
        violations = Axe().run(page).response["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in violations] == [], name
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
        if folder := os.environ.get("NUCLEATE_SCREENSHOTS"):
            page.screenshot(path=Path(folder) / f"{name}-{size['width']}.png", full_page=True)
    for _ in range(page.evaluate(MARK_CONTROLS) + 10):
        page.keyboard.press("Tab")
    assert page.evaluate(UNREACHED) == [], name
    for message in page.locator(".error, .note").all_text_contents():
        assert not API_WORDS.search(message), message


def press(within, label):
    button = within.get_by_role("button", name=label, exact=True)
    expect(button).not_to_have_attribute("aria-disabled", "true")
    button.press("Enter")


def answer_dialog(page, verb, fields=None):
    fill(dialog := page.get_by_role("dialog"), fields or {})
    press(dialog, verb)
    expect(dialog).to_have_count(0)


def unfold(within, title):
    within.locator("summary", has_text=title).press("Enter")


def fill(within, fields):
    """Fields by their labels: a truth value for a tick, and else what is typed or chosen."""
    for label, value in fields.items():
        control = within.get_by_label(label, exact=True).locator(
            "xpath=self::input | self::select | self::textarea"
        )
        if isinstance(value, bool):
            if control.is_checked() != value:
                control.press("Space")
        elif control.evaluate("control => control.tagName") == "SELECT":
            control.select_option(value)
        else:
            control.fill(str(value))


def choose(page, label, name, content):
    content = content.encode() if isinstance(content, str) else content
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label(label).set_input_files(file)


def saved(page, label, within=None):
    with page.expect_download() as download:
        press(within or page, label)
    return Path(download.value.path()).read_bytes()


def card(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def rows(page, name):
    return page.get_by_role("list", name=name, exact=True).locator("> li")


def says(within, words):
    expect(within.get_by_text(words).first).to_be_visible()


def go(page, view):
    press(page, "Menu")
    page.get_by_role("navigation").get_by_role("link", name=re.compile(f"^{view}")).press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(view)
    settle(page)


def coders_link(api, coder, study):
    return f"{api.url}/#token={coder.client.token}&study={study.split('/')[-1]}"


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
