import polars as pl

from tests.files.test_units import ENGLISH, GERMAN


def test_a_foreign_text_is_noted_and_split_by_its_own_rules(api):
    def notes(corpus):
        return " ".join(api.get(f"{corpus}/imports")["items"][0]["notes"])

    def units(unit):
        return f"/v1/corpora/{api.post(f'{corpus}/units', unit=unit)['id']}"

    corpus = api.corpus(pl.DataFrame({"text": [GERMAN, *[ENGLISH] * 19]}))
    assert "1 of 20 texts looked at may be in another language" in notes(corpus)
    assert len(api.table(f"{units('sentence')}/documents")) == 3 + 19 * 2
    assert "No line break was found in 20 of 20 texts" in notes(units("paragraph"))
