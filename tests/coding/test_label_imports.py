import json

import pytest

from nucleate.files.labels import categories_in
from tests.coding.team import current
from tests.planted import CONCEPTS
from tests.serving import Failed

A, B = "0-00001", "0-00002"
EXPECTED = {(A, "Red"): "yes", (A, "Blue"): "no", (B, "Red"): "no", (B, "Blue"): "no"}
FILES = {
    "wide": (f"id,Red,Blue\n{A},yes,no\n{B},no,no\n0-00003,,NA\n", {}),
    "from a spreadsheet": (
        f"Our coding;;\r\n;;\r\nID;RED;blue\r\n{A};1;0\r\n;;\r\n{B};FALSE; No\r\n",
        {},
    ),
    "long": (
        f"document_id,concept,answer\n{A},Red,yes\n{A},Blue,no\n{B},red,no\n{B},Blue,no\n",
        {},
    ),
    "categories": (
        f"key,topic\n{A},red\n{B},Other\n0-00003,\n",
        {"id_column": "key", "category_column": "topic"},
    ),
}


@pytest.fixture
def blank(api, corpus):
    return api.study(corpus, CONCEPTS)


def send(api, study, content, name="old.csv", **options):
    files, data = {"file": (name, content.encode())}, {"coder": "earlier"} | options
    return api.call("POST", f"{study}/label-imports", files=files, data=data).json()


@pytest.mark.parametrize(("content", "options"), FILES.values(), ids=FILES)
def test_each_layout_gives_the_same_labels_and_a_blank_is_never_no(api, blank, content, options):
    send(api, blank, content, **options)
    assert current(api, blank) == EXPECTED


def test_a_misspelt_column_is_noted_and_a_coder_is_one_in_any_case(api, blank):
    effect = send(api, blank, f"id,coder,Red,Bleu\n{A},X,yes,no\n{B},x,no,no\n")["effect"]
    assert (effect["coders"], '"Bleu"' in effect["notes"][0]) == (["X"], True)
    send(api, blank, "id,topic\n0-00003,Unsure\n", category_column="topic")
    assert current(api, blank)["0-00003", "Blue"] == "unsure"


def test_a_preview_says_what_would_change_and_an_import_can_be_withdrawn(api, blank):
    api.label(blank, {A: {"Red": "no"}}, "first")
    content = f"id,coder,Red\n{A},second,yes\n{B},,no\n"
    preview = send(api, blank, content, preview="true")
    effect = preview["effect"]
    assert (effect["answers"], effect["coders"], effect["new"], effect["changed"]) == (
        2,
        ["earlier", "second"],
        1,
        1,
    )
    assert effect["changes"] == [
        {"document_id": A, "concept": "Red", "before": "no", "after": "unsure"}
    ]
    assert (preview["id"], current(api, blank)) == (None, {(A, "Red"): "no"})

    imported = send(api, blank, content, source="The pilot of 2023")
    assert imported["effect"] == effect
    assert api.get(f"{blank}/label-imports")["items"] == [imported]
    assert api.table(f"{blank}/label-log")["origin"].to_list() == ["expert", "import", "import"]
    api.post(f"{blank}/withdrawals", import_id=imported["id"])
    assert current(api, blank) == {(A, "Red"): "no"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"id,Red\n{A},yes\n{B},maybe\n", 'Line 3 has the answer "maybe"'),
        (f"id,Red\n{A},yes\n{A},no\n", "different answers in lines 2, 3"),
        (f"id,Red\n{A},yes\n99,no\n", 'no document "99"'),
        (f"id,Rot\n{A},yes\n", "No column is named after a concept"),
        ("key,Red\n1,yes\n", 'no column "id"'),
    ],
)
def test_a_faulty_file_is_refused_whole(api, blank, content, message):
    with pytest.raises(Failed, match=message):
        send(api, blank, content)
    assert current(api, blank) == {}


def test_outside_texts_become_examples_and_go_with_their_import(api, headlines):
    study = api.study(headlines, ["Red"])
    (one, _), (two, words) = api.table(f"{headlines}/documents")["id", "text"][:2].rows()
    api.post(f"{study}/examples", examples=[{"text": "Pasted", "answers": {"Red": "no"}}])
    content = f'id,text,Red\n{one},,1\n,"{words.upper()}",0\nx9,Outside,1\n,Pasted,1\n'
    with pytest.raises(Failed, match="no id"):
        send(api, study, content)
    effect = send(api, study, content, outside_examples="true", preview="true")["effect"]
    assert [effect[name] for name in ("answers", "examples", "new", "changed")] == [4, 2, 3, 1]
    assert api.table(f"{study}/examples")["text"].to_list() == ["Pasted"]

    imported = send(api, study, content, outside_examples="true")
    assert imported["effect"] == effect
    assert api.table(f"{study}/examples").rows() == [(1, "Pasted", None), (2, "Outside", "old.csv")]
    trained = api.table(f"{study}/training-set")["document_id", "example", "label"].rows()
    assert set(trained) == {(None, 2, True), (one, None, True), (two, None, False)}
    api.post(f"{study}/withdrawals", import_id=imported["id"])
    assert api.table(f"{study}/training-set")["text", "label"].rows() == [("Pasted", False)]
    assert api.table(f"{study}/examples")["text"].to_list() == ["Pasted"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"id,text,Red\n{A},Other words,1\n", "is not that of the corpus's document"),
        ("id,text,Red\nx,,1\n", "the file has no text for it"),
        ("id,text,Red\nx,Same,1\ny,Same,0\n", "in several rows, with different answers"),
        (f"id,Red\n{A},1\n", 'no column "text".*text_column'),
        ("text,Red\nOutside,1\n", "The corpus has no encoder"),
    ],
)
def test_outside_texts_that_cannot_be_used_are_refused_whole(api, blank, content, message):
    with pytest.raises(Failed, match=message):
        send(api, blank, content, outside_examples="true")
    assert api.table(f"{blank}/label-log").is_empty()


@pytest.mark.parametrize(
    "cell",
    ["Red#Blue", "red | Blue#Other", "['Red', 'Blue']", '{""choices"": [""Red"", ""Blue""]}'],
)
def test_a_list_of_categories_is_yes_for_each_and_an_empty_one_is_not_asked(api, blank, cell):
    effect = send(api, blank, f'id,label\n{A},"{cell}"\n{B},[]\n', category_column="label")[
        "effect"
    ]
    assert current(api, blank) == {(A, "Red"): "yes", (A, "Blue"): "yes"}
    assert "1 row with an empty list" in effect["notes"][-1]


def test_a_name_may_hold_a_separator():
    known = {"law, crime", "c#", "#metoo"}
    assert categories_in("Law, crime#C#;#MeToo#Art", known) == ["Law, crime", "C#", "#MeToo", "Art"]


def test_label_studios_annotators_are_coders(api, blank):
    def annotation(by, *choices, **more):
        return {"completed_by": by, "result": [{"value": {"choices": choices}}], **more}

    said = {A: [annotation(1, "Red"), annotation(2, "Red", "Blue")], B: []}
    said["0-00003"] = [annotation(1, was_cancelled=True)]
    tasks = [{"id": 7, "data": {"id": id_}, "annotations": own} for id_, own in said.items()]
    effect = send(api, blank, json.dumps(tasks), "a.json", category_column="annotations")["effect"]
    assert effect["coders"] == ["annotator 1", "annotator 2"]
    labels = current(api, blank)
    assert (labels[A, "Red"], labels[A, "Blue"], labels.get((B, "Red"))) == ("yes", "unsure", None)
    assert labels.get(("0-00003", "Red")) != "no"


def test_label_studios_short_export_has_several_choices_apart(api, blank):
    tasks = [{"id": A, "topic": {"choices": ["Red", "Other"]}}, {"id": B, "topic": "Other"}]
    send(api, blank, json.dumps(tasks), "a.json", category_column="topic")
    assert current(api, blank) == EXPECTED


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("Red", "Blues", '"Blues" is like the concept'),
        ("Red", "Red/Blue", '"Red/Blue" is like the concept'),
        ("1", "2", 'No category is a concept of the study: "1", "2"'),
    ],
)
def test_a_category_that_may_mean_a_concept_is_not_taken_as_no(api, blank, first, second, message):
    with pytest.raises(Failed, match=message):
        send(api, blank, f"id,topic\n{A},{first}\n{B},{second}\n", category_column="topic")
