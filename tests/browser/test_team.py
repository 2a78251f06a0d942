import re

from playwright.sync_api import expect

from tests.browser.driving import (
    answer_dialog,
    fill,
    go,
    inspect,
    press,
    rows,
    says,
)
from tests.coding.team import current, team
from tests.planted import CONCEPTS, nucleus
from tests.servers import until
from tests.serving import Client, ids_of


def status_of(api, link):
    return Client(api.url, re.search("token=([^&]+)", link)[1]).http.get("/v1/me").status_code


def test_a_link_is_renewed_and_revoked_and_only_one_is_ever_valid(api, corpus, visit):
    page = visit(api.study(corpus, CONCEPTS, team={"coders": []}), "team")
    field = page.get_by_label("Link for Renewed coder")
    fill(page, {"A new coder's name": "Renewed coder"})
    press(page, "Invite")
    links = [field.input_value()]
    expect(rows(page, "Coders")).to_have_count(1)
    inspect(page, "team")
    go(page, "Overview")
    go(page, "Team")
    press(page, "Renew the link")
    answer_dialog(page, "Renew the link")
    links += [field.input_value()]
    fill(page, {"A new coder's name": "Renewed coder"})
    press(page, "Invite")
    answer_dialog(page, "Renew the link")
    expect(field).not_to_have_value(links[-1])
    links += [field.input_value()]
    assert [status_of(api, link) for link in links] == [401, 401, 200]
    press(page, "Revoke the link")
    answer_dialog(page, "Revoke the link")
    says(page, "has no link")
    assert status_of(api, links[-1]) == 401


def test_texts_are_passed_on_and_a_coder_is_excluded_and_taken_off(api, study, documents, visit):
    leaving, staying = team(api, study, documents, 2)
    api.post(f"{study}/batches", size=8, coders=[leaving.name])
    leaving.answer(leaving.next()[0])
    page = visit(study, "team")
    own, other = (rows(page, "Coders").filter(has_text=one.name) for one in (leaving, staying))
    press(own, "Pass on their texts")
    answer_dialog(page, "Pass on", {"To": staying.name})
    says(other, "7 texts with them")
    press(own, "Exclude their answers")
    answer_dialog(page, "Exclude", {"Why": "A trial run"})
    says(own, "answers excluded")
    press(own, "Count their answers again")
    press(own, "Take off the team")
    answer_dialog(page, "Take off the team")
    says(own, "1 answered · not on the team")
    left = leaving.client.get("/v1/me/studies")["items"]
    assert not any(study.endswith(one["study_id"]) for one in left)

    fill(
        page,
        {
            "Percent of a batch coded by two": 30,
            "Minutes that a text stays with a coder": 5,
            "year": True,
        },
    )
    press(page, "Save")
    says(page, "Saved.")
    fill(page, {"Or one who has a link to your lab": leaving.name})
    press(page, "Add to the team")
    expect(own).not_to_contain_text("not on the team")
    assert api.get(study)["team"] == {
        "coders": [staying.name, leaving.name],
        "overlap": 0.3,
        "shown": ["year"],
        "context": False,
        "reservation_minutes": 5,
    }


def test_a_lead_who_has_not_coded_is_the_second_to_their_one_coder(api, corpus, documents, visit):
    study = api.study(corpus, CONCEPTS)
    api.label(study, nucleus(documents), "Earlier")
    [coder] = team(api, study, documents, 1)
    page = visit(study, "coding")
    fill(page, {"Texts": 10, "Coded by two": "Half"})
    press(page, "Draw a batch")
    says(page, "15 answers to go")
    coder.work()
    says(page, "5 answers to go")
    press(page, "Give up the rest")
    answer_dialog(page, "Give up the rest")
    says(page, "Given up.")

    go(page, "Validation")
    way = f"{coder.name} and I share the sample, and check each other"
    fill(page, {"Texts to code": 30, "Second judgement": way})
    press(page, "Freeze the model and draw the sample")
    answer_dialog(page, "Draw the sample")
    says(page, "Code them myself")
    [validation] = api.get(f"{study}/validations")["items"]
    assert (validation["double_coding"], validation["second_look"]) == (True, False)


def test_an_exclusive_choice_is_one_disagreement_and_can_be_reopened(api, corpus, documents, visit):
    study = api.study(corpus, [*CONCEPTS, "Green"], exclusive=True)
    first, second = team(api, study, documents, 2)
    batch = api.post(f"{study}/batches", size=1, strategy="random", overlap=1)
    page = visit(study, "coding")
    says(page, "2 answers to go")
    for coder, concept in zip((first, second), CONCEPTS, strict=True):
        coder.client.post(f"{study}/answers", key=coder.next()[0]["key"], answers={concept: "yes"})
    says(page.get_by_role("table", name="Batches"), "Done")
    expect(page.get_by_role("table", name="Agreement", exact=True)).to_be_visible()
    expect(page.locator(".next")).to_contain_text("Resolve 1 disagreement.")

    go(page, "Disagreements")
    queue = rows(page, "To decide")
    expect(queue).to_have_count(1)
    for coder, concept in zip((first, second), CONCEPTS, strict=True):
        says(queue, f"{coder.name}: {concept}")
    inspect(page, "disputes-exclusive")
    press(queue, "Blue")
    says(rows(page, "Decided"), "Yes: Blue, decided by")
    expect(queue).to_have_count(0)
    press(page, "Reopen")
    press(queue, "Another")
    answer_dialog(page, "Decide", {"Concept": "Green"})
    [id_] = ids_of(batch)
    assert current(api, study) == {(id_, "Red"): "no", (id_, "Blue"): "no", (id_, "Green"): "yes"}


def test_an_administrator_invites_the_lead_of_another_lab(api, visit, open_page):
    page = visit("lab")
    fill(page, {"Their name": "Second lead", "Their lab": "elsewhere"})
    press(page, "Invite")
    link = page.get_by_label("Link for Second lead").input_value()
    says(page, "Lead in the lab elsewhere")
    inspect(page, "administration")
    says(theirs := open_page(link), "How a study goes")
    expect(theirs.get_by_role("link", name="Administration")).to_have_count(0)
    press(page.get_by_role("listitem").filter(has_text="Second lead"), "Revoke the link")
    answer_dialog(page, "Revoke the link")
    until(lambda: status_of(api, link) == 401, 10)
