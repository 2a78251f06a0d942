from playwright.sync_api import expect

from tests.browser.driving import (
    answer_dialog,
    fill,
    inspect,
    press,
    rows,
    says,
)
from tests.planted import CONCEPTS


def test_a_concept_is_added_reworded_narrowed_retired_and_brought_back(api, study, visit):
    page = visit(study, "codebook")
    press(page, "Add a concept")
    answer_dialog(page, "Add", {"Name": "Green", "Definition": "Like grass."})
    says(page, "Like grass.")
    red, _, green = rows(page, "Concepts").all()

    press(green, "Reword")
    answer_dialog(page, "Save", {"Name": "Lime"})
    press(red, "Reword")
    fill(page, {"Definition": "Only dark red."})
    press(page, "Save")
    assert api.get(study)["codebook_version"] == 3
    fill(
        page,
        {"How has its meaning changed?": "narrowed", "A note for the report": "After the pilot"},
    )
    inspect(page, "rewording")
    answer_dialog(page, "Save")
    expect(page.locator(".next")).to_contain_text("5 texts to code")

    press(green, "Retire")
    answer_dialog(page, "Retire the concept")
    says(green, "(retired)")
    inspect(page, "codebook")
    press(green, "Bring back")
    changes = [
        "Lime brought back",
        "Lime retired",
        "Red changed its meaning",
        "Green renamed to Lime",
        "Green added",
        "Red added; Blue added",
    ]
    expect(rows(page, "Versions")).to_contain_text(changes)
    says(page, "After the pilot")
    assert [one["name"] for one in api.get(f"{study}/codebook")["concepts"]] == [*CONCEPTS, "Lime"]
