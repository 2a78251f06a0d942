"""Time the web page in Chromium on 100,000 tweets, of which 10,000 are labelled."""

import re
import time

import click
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.studies import corpora_option, fresh_service, labelled
from nucleate.encoders.choice import ENGLISH
from tests.browser.driving import launch, shown_text
from tests.planted import answers_for, nucleus
from tests.serving import ids_of

# From a change of the address to the end of the frame that shows the view with all its data.
OPEN = """(address) => new Promise((resolve) => {
  const [start, before] = [performance.now(), document.querySelector("h1")];
  const isOpen = () => ![null, before].includes(document.querySelector("h1"))
    && !document.querySelector("[aria-busy=true]");
  const look = () => isOpen()
    ? setTimeout(() => resolve(performance.now() - start))
    : requestAnimationFrame(look);
  location.hash = address;
  requestAnimationFrame(look);
})"""
# From the key's event to the end of the frame that shows the next text.
WATCH = """() => {
  window.delays = [];
  addEventListener("keydown", (event) => {
    const before = document.querySelector("article .text");
    const look = () => document.querySelector("article .text") === before
      ? requestAnimationFrame(look)
      : setTimeout(() => delays.push(performance.now() - event.timeStamp));
    requestAnimationFrame(look);
  }, true);
}"""


def finished_study(api, truth):
    """Two coders share 100 batches of 100. The second codes a fifth again, and errs on a tenth."""
    concepts = truth["truth"].value_counts().sort("count", "truth")["truth"][:3].to_list()
    documents = truth.drop("truth").with_columns(group=np.arange(len(truth)) % 4)
    corpus = api.corpus(documents, encoder=ENGLISH)  # so that no other follows in the background
    study = api.study(corpus, concepts)
    api.label(study, nucleus(truth, 10, concepts))
    for strategy in ["auto"] * 99 + ["strata"]:
        batch = api.post(f"{study}/batches", size=100, strategy=strategy)
        api.label(
            study, answers_for(truth, ids := ids_of(batch), concepts), "first", batch_id=batch["id"]
        )
        again = answers_for(truth, ids[:20], concepts) | {
            k: {concepts[0]: "unsure"} for k in ids[:2]
        }
        api.label(study, again, "second", batch_id=batch["id"])
    drawn = api.post(f"{study}/validations", size=600, by="group", double_coding=False)
    api.label(study, answers_for(truth, ids_of(drawn), concepts), batch_id=drawn["batch_id"])
    api.post(f"{study}/batches", size=110)
    return study


def seconds_until(page, action, selector):
    start = time.perf_counter()
    action()
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
    return time.perf_counter() - start


def time_views(api, study, page):
    home = f"{api.url}/#token={api.token}"
    print(f"| Loading the page | {seconds_until(page, lambda: page.goto(home), 'li'):.2f} s |")
    page.get_by_role("link", name="Study", exact=True).click()
    page.wait_for_selector("nav")
    links = page.locator("nav a").evaluate_all("all => all.map((a) => [a.hash, a.textContent])")
    for when in ("first", "after a new label"):
        for address, name in [*links[1:], links[0]]:
            if when != "first":
                coder = api.account("coder")
                [item] = coder.post(f"{study}/assignments/next")["items"]
                names = [one["name"] for one in api.get(study)["concepts"]]
                coder.post(f"{study}/answers", key=item["key"], answers=dict.fromkeys(names, "no"))
            seconds = page.evaluate(OPEN, address) / 1000
            assert not page.locator(".error").count(), name
            print(f"| {re.sub('[0-9,]', '', name).strip()}, {when} | {seconds:.2f} s |")
    for way in ("keywords", "meaning"):
        page.goto(f"{api.url}/#/study/{study.split('/')[-1]}/examples")
        page.reload()
        page.get_by_label("How").select_option(way)
        page.get_by_label("Look for").fill("happy birthday")
        seconds = seconds_until(page, lambda: page.keyboard.press("Enter"), "li .text")
        print(f"| A first search by {way} | {seconds:.2f} s |")


def time_coding(api, study, page):
    link = f"{api.url}/#token={api.account('coder').token}&study={study.split('/')[-1]}"
    print(f"| The coder's view | {seconds_until(page, lambda: page.goto(link), 'article'):.2f} s |")
    page.evaluate(WATCH)
    for _ in range(90):
        shown_text(page)
        page.keyboard.press("0")
        page.wait_for_timeout(200)
    median, most, worst = np.percentile(page.evaluate("delays"), [50, 95, 100])
    print(
        f"| From a key to the next text | {median:.0f} ms (95%: {most:.0f}, slowest: {worst:.0f}) |"
    )


@click.command(help=__doc__)
@corpora_option
def main(corpora):
    with fresh_service() as api, sync_playwright() as playwright:
        study = finished_study(api, labelled(corpora, "tweets_100k"))
        page = launch(playwright).new_page()
        time_views(api, study, page)
        time_coding(api, study, page)


if __name__ == "__main__":
    main()
