import re

import polars as pl
from playwright.sync_api import expect

from tests.browser.driving import (
    answer_dialog,
    card,
    code,
    fill,
    go,
    inspect,
    press,
    rows,
    saved,
    says,
)
from tests.serving import serving

TOPICS = {
    "Energy": "Oil, gas, coal, nuclear and renewable power.",
    "Health": "Medical care and disease.",
}


def start_study(lead, file):
    says(lead, "How a study goes")
    inspect(lead, "home-empty")
    lead.get_by_role("link", name="Start a study").press("Enter")
    lead.get_by_label("A file of texts").set_input_files(file)
    expect(lead.get_by_role("alert")).to_contain_text("choose its language under “Characters”")
    inspect(lead, "new-refused")
    fill(lead, {"Characters": "cp1252"})
    expect(lead.get_by_label("Title", exact=True)).to_be_checked()
    inspect(lead, "new-columns")
    fill(lead, {"Which column identifies a text?": "Bill"})
    press(lead, "Import")
    fill(lead, {"Name of the study": "Energy and health in Congress"})
    for number, (name, definition) in enumerate(TOPICS.items(), 1):
        fill(lead, {f"Concept {number}": name, f"Definition {number}": definition})
        press(lead, "Add a concept")
        expect(lead.get_by_label(f"Concept {number + 1}")).to_be_focused()
    inspect(lead, "new-concepts")

    def with_a_seed(route):
        route.continue_(post_data=route.request.post_data_json | {"seed": 1})

    lead.route("**/v1/studies", with_a_seed, times=1)
    press(lead, "Create the study")


def find_examples(lead, truth):
    for name, keywords in {"Energy": "oil, gas, energy", "Health": "medic*, health"}.items():
        expect(lead.locator(".next")).to_contain_text(f"examples of {name}")
        for query in (keywords, ""):
            fill(lead, {"Concept": name, "Look for": query})
            press(lead, "Search")
            says(lead, "with these words" if query else "The most similar")
            for hit in rows(lead, "Hits").all()[:12]:
                answer = "Yes" if truth[hit.locator(".text").text_content()] == name else "No"
                press(hit, answer)
                expect(hit.locator("[aria-pressed=true]")).to_have_text(answer)
    expect(lead.locator(".next")).to_contain_text("Draw a first batch")


def invite(lead, name):
    fill(lead, {"A new coder's name": name})
    press(lead, "Invite")
    return lead.get_by_label(f"Link for {name}").input_value()


def draw(lead, strategy, overlap):
    go(lead, "Coding")
    fill(lead, {"Which": strategy, "Coded by two": overlap})
    press(lead, "Draw a batch")
    expect(lead.locator(".next")).to_contain_text("to code")


def decide(lead, truth):
    for left in reversed(range(rows(lead, "To decide").count())):
        row = rows(lead, "To decide").first
        concept, text = (row.locator(part).text_content() for part in ("strong", ".text"))
        press(row, "Yes" if concept.startswith(truth[text]) else "No")
        expect(rows(lead, "To decide")).to_have_count(left)


def look_into_the_model(lead):
    go(lead, "Model")
    expect(lead.get_by_role("table", name="For it")).to_contain_text("energy")
    press(lead, "Find the themes")
    card(lead, "Themes").locator("summary").first.press("Enter")
    fill(lead, {"Any text": "A bill to regulate oil and natural gas pipelines."})
    press(lead, "Classify it")
    expect(lead.get_by_role("row", name="Energy").last).to_contain_text("Yes, at a probability")
    inspect(lead, "model")
    lead.get_by_role("button", name="Ask the model").first.press("Enter")
    says(lead.get_by_role("dialog"), "Labelled yes · similarity")
    inspect(lead, "explanation")
    press(lead, "Close")


def test_a_lead_and_two_coders_run_a_whole_study(open_page, public_corpus, tmp_path):
    bills = (
        public_corpus("congress_cap")
        .gather_every(3)
        .filter(pl.col("text").str.contains("^[ -~]{1,300}$"))
    )
    bills = bills.select(
        Bill="id", Chamber="chamber", Title=pl.col("text").str.strip_chars() + " é", truth="label"
    )
    truth, file = dict(bills["Title", "truth"].rows()), tmp_path / "bills.csv"
    file.write_bytes(
        ("Bills of Congress\n\n" + bills.drop("truth").write_csv(separator=";")).encode("cp1252")
    )

    def keys(text):
        return "".join("y" if truth[text] == name else "n" for name in TOPICS)

    def code_all():
        for page in coders * 2:  # a yes in a validation asks for the other coder
            page.reload()
            code(page, keys)

    with serving(tmp_path / "data") as server:
        lead = open_page(f"{server.url}/#token={server.token}")
        start_study(lead, file)
        find_examples(lead, truth)
        go(lead, "Team")
        links = [invite(lead, name) for name in ("Coder A", "Coder B")]
        draw(lead, "auto", "All")
        first, second = coders = [open_page(link) for link in links]
        code(first, keys, 10)
        expect(first.get_by_role("status")).to_contain_text("All answers are saved. 30 texts left")
        assert "token" not in lead.url + first.url
        inspect(first, "coder")
    first.wait_for_timeout(100)
    code(first, keys, 3)
    expect(first.get_by_role("status")).to_contain_text(
        "No connection. Kept on this device until it is back: 3 answers"
    )
    inspect(first, "coder-offline")

    with serving(tmp_path / "data", port=server.port) as server:
        assert len(code(first, keys)) == 27
        code(second, lambda _: "un", 2)
        code(second, keys)
        study = f"/v1/studies/{server.get('/v1/studies')['items'][0]['id']}"
        log = server.table(f"{study}/label-log").filter(origin="batch")
        assert (len(log), log["document_id", "concept", "coder"].n_unique()) == (160, 160)

        go(lead, "Disagreements")
        expect(lead.locator(".next")).to_contain_text("Resolve 2 disagreements")
        inspect(lead, "disputes")
        decide(lead, truth)
        draw(lead, "strata", "A fifth")
        code_all()
        go(lead, "Progress")
        expect(lead.locator(".next")).to_contain_text(re.compile("another batch|Validate"))
        inspect(lead, "progress")
        chart = lead.get_by_role("img", name="Coded yes by Similarity").first
        chart.click(position={"x": 100, "y": 60})
        expect(lead.get_by_role("dialog").get_by_role("listitem")).not_to_have_count(0)
        inspect(lead, "band")
        press(lead, "Close")
        go(lead, "Coding")
        says(lead, "How far coders agree beyond chance")
        inspect(lead, "coding")
        look_into_the_model(lead)

        go(lead, "Validation")
        fill(lead, {"Texts to code": 100, "Compare groups by": "Chamber"})
        press(lead, "How precise would that be?")
        says(lead, "These margins are rough")
        inspect(lead, "validation")
        press(lead, "Freeze the model and draw the sample")
        answer_dialog(lead, "Draw the sample")
        expect(lead.locator(".next")).to_contain_text("texts to code")
        code_all()
        go(lead, "Results")
        expect(lead.locator(".next")).to_contain_text("Read your results")
        expect(lead.get_by_role("img", name="Share of texts by Chamber")).to_have_count(2)
        inspect(lead, "results")
        for view in ("Overview", "Texts", "Labels", "Downloads"):
            go(lead, view)
            inspect(lead, view.lower())
        assert len(
            pl.read_excel(saved(lead, "Download: Classified texts"), engine="openpyxl")
        ) == len(bills)
        assert b"is used to correct the others" in saved(lead, "Download: Report")
        lead.get_by_role("link", name="Nucleate").press("Enter")
        says(lead, "Your texts")
        inspect(lead, "home")
    assert "token" not in server.log.read_text().replace("nucleate token", "").replace(
        "'s token", ""
    )
