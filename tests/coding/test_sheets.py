import io
import json
from itertools import groupby

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nucleate.files.sheets import ROW_LINES, TEXT_WIDTH, in_rows
from tests.coding.sheets import filled, handed_out, rows_of, saved, send_back
from tests.coding.team import current
from tests.planted import CONCEPTS, answers_for, planted
from tests.serving import Failed, ids_of


def counts(answer):
    return answer["answered"], answer["new"], answer["changed"]


def test_sheets_come_back_sorted_partly_filled_twice_and_as_csv(api, study, documents):
    batch = api.post(f"{study}/batches", size=10, overlap=0.4)
    books = handed_out(api, study, coders=["One", "../Two"])
    assert [(name, len(rows_of(book))) for name, book in books.items()] == [
        ("One.xlsx", 7),
        ("_Two.xlsx", 7),
    ]
    assert rows_of(handed_out(api, study, coders=["One"])["One.xlsx"]) == rows_of(books["One.xlsx"])
    one, two = (filled(rows_of(book), documents) for book in books.values())

    partly = [*one[:3][::-1], one[3] | {"Blue": None}, *rows_of(books["One.xlsx"])[4:]]
    answers = [send_back(api, study, saved(books["One.xlsx"], partly)) for _ in range(2)]
    assert list(map(counts, answers)) == [(4, 4, 0), (4, 0, 0)]
    assert '"row 5"' in answers[0]["notes"][0]
    assert len(api.table(f"{study}/label-log").filter(coder="One")) == 7
    assert api.get(f"{study}/batches/{batch['id']}")["waiting"] == 11
    assert counts(send_back(api, study, saved(books["One.xlsx"], one))) == (7, 3, 1)

    text = pl.DataFrame(two).with_columns(pl.col("Red").str.to_uppercase()).write_csv(separator=";")
    assert send_back(api, study, f"Round 1\n\n{text}".encode(), "a.csv")["coders"] == ["../Two"]
    labels = current(api, study)
    for document, said in answers_for(documents, ids_of(batch)).items():
        assert {name: labels[document, name] for name in CONCEPTS} == said
    assert api.get(f"{study}/agreement")["items"][0]["documents"] == 4

    api.post(f"{study}/withdrawals", batch_id=batch["id"])
    assert counts(send_back(api, study, saved(books["One.xlsx"], one))) == (7, 0, 0)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"Blue": "perhaps"}, 'column "Blue" has "perhaps" in row 3'),
        ({"item key": "k12v1"}, 'key "k12v1" in row 3'),
    ],
)
def test_a_bad_cell_is_named_and_nothing_is_stored(api, study, documents, change, words):
    api.post(f"{study}/batches", size=2)
    [book] = handed_out(api, study, coders=["One"]).values()
    good, bad = filled(rows_of(book), documents)
    with pytest.raises(Failed, match=words):
        send_back(api, study, saved(book, [good, bad | change]))
    assert api.get(f"{study}/progress")["waiting"] == 2


def test_texts_that_were_sorted_without_their_keys_are_refused(api, study, documents):
    api.post(f"{study}/batches", size=2)
    [book] = handed_out(api, study, coders=["One"]).values()
    first, second = filled(rows_of(book), documents)
    with pytest.raises(Failed, match="row 2 belongs to another row's key"):
        send_back(api, study, saved(book, [first | {"item key": second["item key"]}]))
    assert send_back(api, study, saved(book, [first | {"text to code": "Edited"}]))["new"] == 1


def test_a_workbook_has_drop_downs_the_codebook_and_whole_texts_that_stay_text(api):
    texts = ["=1+1", "{=A1}", "http://example.org", "😀" * 40_000, "a\x07b _x0041_"]
    corpus = api.corpus(planted(5).with_columns(text=pl.Series(texts)))
    study = api.study(corpus, [{"name": "=Red", "definition": "=Warm"}])
    api.post(f"{study}/batches", size=5, strategy="random")
    [content] = handed_out(api, study, coders=["One"]).values()
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert {cell.data_type for sheet in book for row in sheet for cell in row if cell.value} == {
        "s"
    }
    items = groupby(rows_of(content), lambda row: row["item key"].split()[0])
    assert set(texts[:4]) < {"".join(row["text to code"] for row in rows) for _, rows in items}
    assert book["Texts"].data_validations.dataValidation[0].formula1 == '"yes,no,unsure"'
    assert ("=Red", "=Warm") in list(book["Codebook"].values)


def test_prodigys_tasks_go_out_and_its_export_comes_back(api, study):
    api.post(f"{study}/batches", size=3)
    [content] = handed_out(api, study, coders=["One"], format="prodigy").values()
    tasks = [json.loads(line) for line in content.splitlines()]
    ids = {option["text"]: option["id"] for option in tasks[0]["options"]}
    said = [("accept", [ids["Blue: yes"], ids["No for the rest"]]), ("ignore", []), ("accept", [])]
    lines = (
        json.dumps(task | {"answer": answer, "accept": chosen, "_annotator_id": "set-one"})
        for task, (answer, chosen) in zip(tasks, said, strict=True)
    )
    assert counts(send_back(api, study, "\n".join(lines).encode(), "out.jsonl")) == (2, 2, 0)
    log = api.table(f"{study}/label-log").filter(coder="One")
    assert log["answer"].to_list() == ["no", "yes", "skipped", "skipped"]
    assert api.get(f"{study}/progress")["waiting"] == 1


@given(
    st.lists(st.sampled_from(["a", "word ", "\n", "\r\n", " ", "語", "x" * 200, "\n" * 30])).map(
        "".join
    )
)
def test_a_texts_rows_hold_all_of_it_and_each_fits_excels_highest(text):
    rows = in_rows(text)
    assert "".join(line for lines in rows for line in lines) == text
    for lines in rows:
        assert len(lines) <= ROW_LINES
        assert all(len(line) <= TEXT_WIDTH and "\n" not in line[:-1] for line in lines)


def test_a_long_text_takes_its_answers_from_any_of_its_rows_unless_they_differ(api):
    documents = planted(1).with_columns(text=pl.lit(" ".join(f"w{k}" for k in range(1200))))
    study = api.study(api.corpus(documents), CONCEPTS)
    api.post(f"{study}/batches", size=1, strategy="random")
    [book] = handed_out(api, study, coders=["One"]).values()
    first, second, *rest = rows_of(book)
    with pytest.raises(Failed, match="two answers"):
        send_back(api, study, saved(book, [first | {"Red": "no"}, second | {"Red": "yes"}]))
    assert current(api, study) == {}
    rows = [*rest, second | {"Blue": "no"}, first | {"Red": "yes"}]
    assert counts(send_back(api, study, saved(book, rows))) == (1, 1, 0)
    assert current(api, study) == {("0-00000", "Red"): "yes", ("0-00000", "Blue"): "no"}
