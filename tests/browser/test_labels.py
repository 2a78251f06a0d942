import polars as pl
from playwright.sync_api import expect

from tests.browser.driving import (
    answer_dialog,
    choose,
    fill,
    go,
    inspect,
    press,
    rows,
    saved,
    says,
    unfold,
)
from tests.coding.team import current


def test_hits_are_marked_paged_and_filtered(api, documents, study, visit):
    page = visit(study, "examples")
    fill(page, {"Look for": "w7"})
    press(page, "Search")
    expect(rows(page, "Hits")).to_have_count(20)
    assert set(page.locator("mark").all_text_contents()) == {"w7"}
    first = page.locator("li .text").all_text_contents()
    press(rows(page, "Hits").first, "Yes")
    says(page, "Red: 6 examples")
    inspect(page, "examples")
    press(page, "Next")
    says(page, "Page 2")
    assert not set(first) & set(page.locator("li .text").all_text_contents())
    press(page, "Previous")
    expect(rows(page, "Hits").first.locator("[aria-pressed=true]")).to_have_text("Yes")

    unfold(page, "Search only some texts")
    fill(page, {"Column": "year"})
    press(page, "Search")
    says(page, "needs either a value or a range")
    fill(page, {"Or from": 2001, "To": 2002})
    press(page, "Search")
    some = documents.filter(
        pl.col("year").is_between(2001, 2002), pl.col("text").str.contains(r"\bw7\b")
    )
    says(page, f"{len(some)} texts with these words")
    inspect(page, "filter")

    go(page, "Coding")
    unfold(page, "Only some texts, concepts or coders")
    fill(page, {"Column": "year", "Is": 2003})
    press(page, "Draw a batch")
    says(page, "Most useful to the model: year 2003")
    [batch] = api.get(f"{study}/batches")["items"]
    assert {
        one["metadata"]["year"] for one in api.get(f"{study}/batches/{batch['id']}")["items"]
    } == {"2003"}


def test_labels_are_previewed_imported_corrected_downloaded_and_undone(
    api, documents, study, visit
):
    [(known, text), (new, _)] = documents.filter(truth="Red")["id", "text"][[0, 9]].rows()
    page = visit(study, "labels")
    before = current(api, study)
    choose(page, "A file of labels", "pilot.csv", f"id;Red;Blue\n{known};no;no\n{new};yes;no\n")
    press(page, "Preview")
    says(page, "2 labels would be new, and 1 would change")
    inspect(page, "label-import")
    assert current(api, study) == before
    press(page, "Import these labels")
    says(page, "11 texts.")
    assert current(api, study)[known, "Red"] == "no"
    press(page, "Undo the import")
    answer_dialog(page, "Undo the import")
    says(page, "10 texts.")
    says(page, "None of its answers counts")
    assert current(api, study) == before

    fill(page, {"Concept": "Red", "Label": "Yes", "Keywords": f'"{text}"'})
    press(page, "Show")
    expect(page.locator("mark")).to_have_text(text)
    press(page, "Correct")
    inspect(page, "correcting")
    answer_dialog(page, "Save", {"Blue": "Yes", "Why": "Both"})
    says(page, "Yes: Red, Blue")
    press(page, "Withdraw")
    answer_dialog(page, "Withdraw its labels")
    says(page, "0 texts.")
    assert current(api, study) == {k: v for k, v in before.items() if k[0] != known}

    go(page, "Downloads")
    fill(page, {"Tables as": "CSV"})
    assert len(pl.read_csv(saved(page, "Download: Labels"))) == 18
    answers = pl.read_csv(saved(page, "Download: Each coder's answers"))
    assert answers["coder"].to_list() == [api.get("/v1/me")["name"]] * 18


def test_a_pasted_example_is_corrected(api, headlines, visit):
    study = api.study(headlines, ["Rent", "Sport"])
    page = visit(study, "examples")
    unfold(page, "Paste an example")
    fill(page, {"A text from elsewhere": "The home side won the cup."})
    press(page, "Add as an example")
    says(page, "Rent: 1 example")
    go(page, "Labels")
    press(page, "Correct")
    answer_dialog(page, "Save", {"Rent": "No", "Sport": "Yes"})
    expect(rows(page, "Labelled texts")).to_contain_text(["Yes: Sport · No: Rent"])
    expect(rows(page, "Labelled texts")).to_have_count(1)
    assert sorted(api.table(f"{study}/training-set")["concept", "label"].rows()) == [
        ("Rent", False),
        ("Sport", True),
    ]
