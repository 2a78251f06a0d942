import polars as pl
import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    code,
    coders_link,
    inspect,
    press,
    saved,
    says,
    shown_text,
)
from tests.coding.team import team
from tests.planted import CONCEPTS, planted
from tests.servers import until

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> <b>oil</b> & gas'


def test_a_coder_meets_markup_long_texts_and_hebrew_and_can_skip_comment_and_undo(api, open_page):
    texts = [
        MARKUP,
        "An English line.\nBBC: " + "הממשלה החליטה היום על תקציב חדש. " * 9 + "סוף.",
        "A long article goes on.\n\n" * 150 + "End.",
    ]
    documents = planted(3).with_columns(text=pl.Series(texts), year=pl.lit(MARKUP))
    study = api.study(
        api.corpus(documents),
        [{"name": name, "definition": MARKUP} for name in CONCEPTS],
        exclusive=True,
        name=MARKUP,
    )
    [coder] = team(api, study, documents, 1, shown=["year"])
    for id_ in documents["id"]:
        api.post(f"{study}/batches", size=1, where={"id": id_})
    page = open_page(coders_link(api, coder, study))

    assert shown_text(page) == MARKUP
    assert page.locator("main img, main script, main b").count() == 0
    page.keyboard.type("1")
    assert shown_text(page) == texts[1]
    directions = "all => all.map((one) => one.textContent && getComputedStyle(one).direction)"
    assert page.locator("article .text > *").evaluate_all(directions) == ["ltr", "rtl"]
    inspect(page, "coder-hebrew")
    page.keyboard.type("zc")
    page.keyboard.type("yes, an odd one\n")
    page.keyboard.type("2s")
    page.keyboard.type("Not English\n")
    for height in (0, 2000):
        page.evaluate(f"scrollTo(0, {height})")
        for part in (
            page.get_by_role("group", name="Red").locator("strong"),
            page.get_by_role("button", name="Yes").first,
        ):
            expect(part).to_be_in_viewport(ratio=1)
    inspect(page, "coder-long")
    page.keyboard.type("0")
    assert shown_text(page) is None
    inspect(page, "coder-done")
    log = api.table(f"{study}/label-log").filter(concept="Blue", kind="answer")["answer", "comment"]
    assert log.rows() == [
        ("no", None),
        ("yes", "yes, an odd one"),
        ("skipped", "Not English"),
        ("no", None),
    ]
    written = [(one["comment"], one["skipped"]) for one in api.get(f"{study}/comments")["items"]]
    assert written == [("Not English", True), ("yes, an odd one", False)]


def test_an_answer_outlasts_a_reload_without_a_connection(api, study, documents, open_page):
    [coder] = team(api, study, documents, 1)
    batch = api.post(f"{study}/batches", size=2)
    page = open_page(coders_link(api, coder, study))
    page.on("dialog", lambda dialog: dialog.accept())
    page.route("**/answers", lambda route: route.abort())
    [first] = code(page, lambda _: "yn", 1)
    page.reload()
    assert shown_text(page) != first
    page.unroute("**/answers")
    expect(page.get_by_role("status")).to_contain_text("All answers are saved")
    assert len(api.table(f"{study}/label-log").filter(batch_id=batch["id"])) == 2


def test_a_double_click_or_a_second_tab_answers_nothing_unseen(api, study, documents, open_page):
    [coder] = team(api, study, documents, 1)
    batch = api.post(f"{study}/batches", size=4)
    lead = open_page(f"{api.url}/#token={api.token}")
    expect(lead.get_by_role("heading", name="Your studies")).to_be_visible()
    first, second, third = (lead.context.new_page() for _ in range(3))
    for page in (first, second):
        page.goto(coders_link(api, coder, study))
        shown_text(page)
    first.get_by_role("button", name="No for the rest").dblclick()
    expect(second.locator("article .text")).to_have_text(shown_text(first))
    expect(first.get_by_role("status")).to_contain_text("All answers are saved. 3 texts left")
    third.goto(first.url)
    expect(third.get_by_role("heading", name="Sign in")).to_be_visible()

    api.post(f"{study}/batches/{batch['id']}/release")
    first.keyboard.press("0")
    says(first, "All answers are saved. 1 text left")  # the one in view
    assert api.get(f"{study}/batches/{batch['id']}")["answered"] == 2


def test_an_excluded_coders_answer_is_stored_and_a_refused_one_is_kept(
    api, study, documents, open_page
):
    [coder] = team(api, study, documents, 1)
    batch = api.post(f"{study}/batches", size=4)
    page = open_page(coders_link(api, coder, study))
    shown_text(page)
    api.post(f"{study}/exclusions", coder=coder.name)
    page.keyboard.press("0")
    expect(page.get_by_text("You are not coding for this study at present")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("All answers are saved")
    api.post(f"{study}/exclusions", coder=coder.name, excluded=False)
    assert api.get(f"{study}/batches/{batch['id']}")["answered"] == 1

    api.call("PUT", f"{study}/team", json={"coders": []})
    text = shown_text(page)
    page.keyboard.press("0")
    expect(page.get_by_role("heading", name="1 answer not saved")).to_be_visible()
    page.reload()
    assert text.encode() in saved(page, "Download a copy")
    inspect(page, "refused")
    api.call("PUT", f"{study}/team", json={"coders": [coder.name]})
    press(page, "Try again")
    expect(page.get_by_role("status")).to_contain_text("All answers are saved")
    assert api.get(f"{study}/batches/{batch['id']}")["answered"] == 2


def test_undo_withdraws_the_answer_and_the_slip_leaves_no_mark(api, study, documents, open_page):
    slipping, other = team(api, study, documents, 2)
    api.post(f"{study}/batches", size=6, overlap=1)
    other.work()

    def right(text):
        return "".join("y" if other.truth[text] == name else "n" for name in CONCEPTS)

    def own():
        return api.table(f"{study}/coders-answers").filter(coder=slipping.name)

    page = open_page(coders_link(api, slipping, study))
    [first] = code(page, lambda _: "yy", 1)
    until(lambda: len(own()) == 2)
    page.keyboard.type("z")
    says(page, "Your answer on this text is withdrawn")
    until(lambda: own().is_empty())
    page.reload()
    assert code(page, lambda _: "yy", 1) == [first]
    says(page, "All answers are saved. 5 texts left")
    page.reload()
    shown_text(page)
    page.keyboard.type("z")
    expect(page.locator("article .text")).to_have_text(first)
    assert len(code(page, right)) == 6
    assert api.get(f"{study}/progress")["disputes"] == 0
    assert {
        one["alpha"]["estimate"] for one in api.get(f"{study}/agreement")["items"] if one["alpha"]
    } <= {1, None}


@pytest.mark.parametrize("way", ["link", "closing"])
def test_what_a_lead_had_loaded_ahead_goes_to_the_coders(api, study, documents, visit, way):
    api.post(f"{study}/batches", size=20)
    page = visit(study, "coding")
    page.get_by_role("link", name="Code them myself").press("Enter")
    code(page, lambda _: "0", 1)
    says(page, "All answers are saved. 19 texts left")
    if way == "link":
        page.get_by_role("link", name="Back to the study").press("Enter")
    else:
        page.goto("about:blank")
    [coder] = team(api, study, documents, 1)
    until(lambda: len(coder.next(50)) == 19, 10)


def test_a_coder_sees_their_studies_and_no_view_of_a_lead(api, study, documents, open_page):
    [coder] = team(api, study, documents, 1)
    api.post(f"{study}/batches", size=3)
    page = open_page(f"{api.url}/#token={coder.client.token}")
    says(page, "3 texts waiting")
    page.goto(f"{api.url}/#/study/{study.split('/')[-1]}/labels")
    expect(page.get_by_role("heading", level=1)).to_have_text("Your studies")
    inspect(page, "coder-home")
