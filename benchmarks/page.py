"""Time the web page in Chromium on 100,000 tweets: each view, and from a key to the next text."""

import time

import click
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.studies import corpora_option, fresh_service, labelled
from tests.browser.driving import launch, shown_text
from tests.planted import answers_for, nucleus
from tests.serving import ids_of

STEPS = ["examples", "coding", "disputes", "progress", "validate", "results"]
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
    concepts = truth["truth"].value_counts().sort("count", "truth")["truth"][:3].to_list()
    study = api.study(
        api.corpus(truth.drop("truth").with_columns(group=np.arange(len(truth)) % 4)), concepts
    )
    api.label(study, nucleus(truth, 10, concepts))
    for strategy in ["auto"] * 9 + ["strata"]:
        batch = api.post(f"{study}/batches", size=40, strategy=strategy)
        for coder in ("first", "second"):
            api.label(
                study, answers_for(truth, ids_of(batch), concepts), coder, batch_id=batch["id"]
            )
    drawn = api.post(f"{study}/validations", size=600, by="group")
    api.label(study, answers_for(truth, ids_of(drawn), concepts), batch_id=drawn["batch_id"])
    api.post(f"{study}/batches", size=101)
    return study


def seconds_until(page, action, selector):
    start = time.perf_counter()
    action()
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
    return time.perf_counter() - start


@click.command(help=__doc__)
@corpora_option
def main(corpora):
    with fresh_service() as api, sync_playwright() as playwright:
        study_id = finished_study(api, labelled(corpora, "tweets_100k")).split("/")[-1]
        page = launch(playwright).new_page()
        page.goto(f"{api.url}/#token={api.token}")
        page.wait_for_selector("h1")
        for step in STEPS:
            address = f"{api.url}/#/study/{study_id}/{step}"
            seconds = seconds_until(
                page, lambda a=address: page.goto(a), f"[aria-current][href$={step}]"
            )
            print(f"| The view `{step}`, first visit | {seconds:.2f} s |")
        for way in ("keywords", "meaning"):
            page.goto(f"{api.url}/#/study/{study_id}/examples")
            page.reload()
            page.get_by_label("How").select_option(way)
            page.get_by_label("Look for").fill("happy birthday")
            print(
                f"| A first search by {way} | "
                f"{seconds_until(page, lambda: page.keyboard.press('Enter'), 'li'):.2f} s |"
            )

        link = f"{api.url}/#token={api.account('coder').token}&study={study_id}"
        print(
            f"| The coder's view | {seconds_until(page, lambda: page.goto(link), 'article'):.2f} "
            "s |"
        )
        page.evaluate(WATCH)
        for _ in range(100):
            shown_text(page)
            page.keyboard.press("0")
            page.wait_for_timeout(200)
        delays = page.evaluate("delays")
        print(
            f"| From a key to the next text | {np.median(delays):.0f} ms (slowest of "
            f"{len(delays)}: {max(delays):.0f} ms) |"
        )


if __name__ == "__main__":
    main()
