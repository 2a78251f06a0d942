import polars as pl
import pytest

from nucleate.encoders.language import languages_like, notes_on_foreign
from nucleate.files.units import sentences, write_units

GERMAN = (
    "Am 3. Oktober stiegen die Mieten. Das gilt z. B. für Berlin bzw. Hamburg. "
    "Der Rat tagt am 1. Mai."
)
ENGLISH = "Mr. Smith counted to 3. Then the rents rose again in the old town."
FRENCH = "M. Dupont dit que les loyers ont augmenté. Il est parti."


def units(texts, unit, folder):
    documents = pl.DataFrame({"id": list("abc")[: len(texts)], "text": texts})
    notes = write_units([documents], unit, folder / "units", languages_like(texts))
    return pl.read_ndjson(folder / "units")["parent_id"].unique_counts().to_list(), notes


def test_each_text_is_split_by_the_rules_of_its_language(tmp_path):
    assert units([GERMAN, ENGLISH, FRENCH], "sentence", tmp_path) == ([3, 2, 2], [])


def test_a_text_too_short_to_tell_is_in_the_usual_language():
    assert languages_like([GERMAN, GERMAN, ENGLISH])("3. 4.") == "de"


def test_the_rules_that_pool_vectors_are_english():
    assert len(sentences(GERMAN)) == 6


@pytest.mark.parametrize(("second", "counts", "noted"), [("C", [2, 1], 1), ("C\nD", [2, 2], 0)])
def test_texts_without_breaks_are_noted(second, counts, noted, tmp_path):
    found, notes = units(["A\n\nB", second], "paragraph", tmp_path)
    assert (found, ["1 of 2 texts" in note for note in notes]) == (counts, [True] * noted)


def test_a_few_foreign_texts_are_noted():
    assert notes_on_foreign([ENGLISH] * 30) == []
    [note] = notes_on_foreign([ENGLISH] * 30 + [GERMAN])
    assert '1 of 31 texts looked at may be in another language ("de")' in note
