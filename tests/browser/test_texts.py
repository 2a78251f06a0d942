import re

from playwright.sync_api import expect

from tests.browser.driving import (
    answer_dialog,
    card,
    choose,
    fill,
    go,
    inspect,
    press,
    rows,
    says,
    shown_text,
    unfold,
)
from tests.planted import CONCEPTS, planted


def test_a_study_is_made_only_on_purpose_and_its_form_is_kept(api, corpus, visit):
    page = visit(f"new/{corpus.split('/')[-1]}")
    before = len(api.get("/v1/studies", limit=1000)["items"])
    fill(page, {"Name of the study": "Eight concepts", "Concept 1": "Rent"})
    page.get_by_label("Concept 1").press("Enter")
    for number in range(2, 9):
        press(page, "Add a concept")
        expect(page.get_by_label(f"Concept {number}")).to_be_focused()
        page.keyboard.type("Rent" if number == 8 else f"Topic {number}")
    page.reload()
    expect(page.get_by_label("Concept 7")).to_have_value("Topic 7")
    press(page, "Create the study")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.99)
    assert len(api.get("/v1/studies", limit=1000)["items"]) == before
    fill(page, {"Concept 8": "Topic 8"})
    press(page, "Create the study")
    expect(page.get_by_role("heading", level=1)).to_have_text("Examples")
    page.go_back()
    expect(page.get_by_label("Name of the study")).to_have_value("")


def test_each_file_gets_fresh_choices_and_a_refused_one_leaves_nothing(api, visit):
    page = visit("new")
    before = api.get("/v1/corpora", limit=1000)["items"]
    content = "id,text\n1,Herr Müller spricht.\n1,Frau Müller auch.\n"
    choose(page, "A file of texts", "old.csv", content.encode("cp1252"))
    fill(page, {"Characters": "cp1252", "The file has no header row": True, "Sheet": "Two"})
    choose(page, "A file of texts", "new.csv", content)
    says(page, "Herr Müller spricht.")
    expect(page.get_by_role("columnheader", name="text")).to_be_visible()
    expect(page.get_by_label("Sheet")).to_have_value("")
    press(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("“None: number the rows”")
    inspect(page, "new-repeated-ids")
    assert api.get("/v1/corpora", limit=1000)["items"] == before


def test_references_become_a_study_of_their_sentences(api, visit):
    page = visit("new")
    references = "".join(
        f"TY  - JOUR\nTI  - Rents in town {k}.\nAB  - Rents rose by {k} percent. Wages did not.\n"
        "PY  - 2020\nER  - \n\n"
        for k in range(2, 8)
    )
    choose(page, "A file of texts", "review.ris", references)
    press(page, "Import")
    fill(page, {"Name of the study": "Sentences", "Concept 1": "Rent"})
    unfold(page, "Code sentences or paragraphs instead")
    press(page, "Study their sentences")
    says(page, "18 sentences. The first is")
    press(page, "Create the study")
    go(page, "Coding")
    press(page, "Draw a batch")
    page.get_by_role("link", name="Code them myself").press("Enter")
    assert len(shown_text(page)) > len(page.locator("article mark").text_content()) > 0
    inspect(page, "coder-sentence")


def test_texts_and_metadata_are_added_and_all_is_renamed_and_deleted(api, visit):
    corpus = api.corpus()
    api.upload(corpus, planted(60).rename({"id": "key"}), id_column="key", vector_column="vector")
    wave = planted(25, seed=1).rename({"id": "Key"}).write_ndjson()
    study = api.study(corpus, CONCEPTS)
    page = visit(study, "texts")
    choose(page, "A file of further texts", "wave.jsonl", wave)
    adding = card(page, "Add texts")
    fill(adding, {"Which column identifies a text?": "None: number the rows"})
    press(adding, "Import")
    answer_dialog(page, "Cancel")
    unfold(adding, "More choices")
    fill(adding, {"Which column identifies a text?": "Key", "Column of vectors": "None"})
    press(adding, "Import")
    expect(page.get_by_role("alert")).to_contain_text("“Column of vectors”")
    choose(page, "A file of further texts", "wave.jsonl", wave)
    expect(adding.get_by_label("Column of vectors")).to_have_value("vector")
    press(adding, "Import")
    says(page, "25 texts added.")
    expect(rows(page, "Files")).to_have_count(2)
    assert api.table(f"{corpus}/documents")["id"][-1] == "1-00024"

    choose(
        page,
        "A file of metadata",
        "eras.csv",
        "year;era\n2000;early\n2001;early\n2002;late\n2003;late\n",
    )
    press(page, "Preview")
    says(page, "The file matches 85 of your 85 texts")
    assert "era" not in api.get(corpus)["columns"]
    press(page, "Add these columns")
    says(page, "The columns are added.")
    unfold(page, "Read the texts")
    press(page, "Next")
    says(page, re.compile("id: 0-00010 .* era: "))
    inspect(page, "texts-added")

    go(page, "Settings")
    fill(page, {"Name of the study": "Second thoughts"})
    press(page, "Rename")
    expect(page).to_have_title("Settings – Second thoughts – Nucleate")
    inspect(page, "settings")
    press(page, "Delete the study")
    fill(page, {"Type its name": "Study"})
    press(page, "Delete for good")
    says(page, "That is not its name")
    inspect(page, "deleting")
    answer_dialog(page, "Delete for good", {"Type its name": "Second thoughts"})
    assert api.http.get(study).status_code == 404

    page = visit(corpus)
    fill(page, {"Name of these texts": "A & B?"})
    press(page, "Rename")
    says(page, "Renamed.")
    inspect(page, "corpus")
    press(page, "Delete these texts")
    answer_dialog(page, "Delete for good", {"Type its name": "A & B?"})
    assert api.http.get(corpus).status_code == 404
