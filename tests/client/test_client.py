import subprocess
import sys

import httpx
import pandas as pd
import polars as pl
import pytest

from nucleate.client import Nucleate, NucleateError, connection
from tests.planted import CONCEPTS


class Flaky(httpx.HTTPTransport):
    """It loses the first answer to every call, after the service has acted on it."""

    calls = 0

    def handle_request(self, request):
        (response := super().handle_request(request)).read()
        self.calls += 1
        if self.calls % 2:
            raise httpx.ReadError("lost")
        return response


@pytest.fixture
def lab(api):
    return Nucleate(api.url, api.token)


def test_lost_answers_double_nothing(api, documents, monkeypatch):
    monkeypatch.setattr(connection, "PAUSES", [0])
    lab = Nucleate(
        api.url, api.account("lead", lab="flaky").token, frames="polars", transport=Flaky()
    )
    study = lab.import_corpus(documents[:200], "C", vector_column="vector").create_study(
        "S", CONCEPTS
    )
    batch = study.draw(8, "random")
    assert study.label(batch.with_columns(red=pl.Series([True, False, None, None] * 2))) == 4
    assert (len(study.label_log()), lab.corpora()["documents"].to_list()) == (4, [200])
    assert [one["answered"] for one in lab.call("GET", f"{study.path}/batches")["items"]] == [4]


def test_ids_missing_values_and_mixed_columns_survive_pandas(lab):
    ids = ["007", "1234567890123456789", "NA"]
    columns = {"text": ["שלום 😀", None, "NA"], "mixed": [1, "a", None], "vector": [[1, 0]] * 3}
    corpus = lab.import_corpus(
        pd.DataFrame(columns, pd.Index(ids, name="id")), "C", vector_column="vector"
    )
    back = corpus.documents().fillna("missing").to_dict("list")
    assert back == {"id": ids, "text": ["שלום 😀", "", "NA"], "mixed": ["1", "a", "missing"]}
    study = corpus.create_study("S", "Red")
    assert study.label(pd.DataFrame({"document_id": ["007", "NA"], "Red": [1, None]})) == 1
    assert study.predictions()["label"].isna().tolist() == [False, True, False]
    assert list(study.search("absent").columns) == ["document_id", "text", "search_id"]
    with pytest.raises(ValueError, match="Row 1 has 2 for Red"):
        study.label(pd.DataFrame({"document_id": ["007"], "Red": [2]}))


def test_periods_bins_and_days_keep_their_meaning(lab):
    days = pd.Series(pd.to_datetime(["2020-01-10", "2020-02-01"]))
    columns = {"day": days, "month": days.dt.to_period("M"), "bin": pd.cut([1, 9], [0, 5])}
    frame = pd.DataFrame({"text": ["a", "b"], "v": "1 2", **columns})
    corpus = lab.import_corpus(frame, "C", vector_column="v")
    assert corpus.documents().iloc[0, 2:].tolist() == ["2020-01-10", "2020-01", "(0, 5]"]
    study = corpus.create_study("S", ["Civil rights", "Text"])
    hits = study.search(where={"day": days[0]})
    assert study.label(hits.assign(Text=True, coder=7)) == 1
    with pytest.raises(ValueError, match="close to civil rights"):
        study.label(hits.assign(**{"Text": True, "Civil Right": True}))
    with pytest.raises(NucleateError, match="two answers"):
        study.label(pd.concat([hits.assign(Text=True), hits.assign(Text=False)]))


def test_an_error_carries_the_remedy_and_leaves_no_corpus(lab):
    with pytest.raises(NucleateError, match='no column "text"') as failure:
        lab.import_corpus(pd.DataFrame({"body": ["a"]}), "Refused")
    assert failure.value.status == 422 and "text_column" in failure.value.remedy
    assert "Refused" not in set(lab.corpora().get("name", []))


def test_it_pages_plots_and_keeps_sheets(lab, corpus, study, documents, tmp_path):
    assert len(lab.call("GET", f"{corpus}/documents")["items"]) == len(documents)
    study, truth = lab.study(study.split("/")[-1]), dict(documents["id", "truth"].rows())
    batch = study.draw(30, "strata")
    [sheet] = study.write_sheets(tmp_path, ["One"])
    assert study.read_sheet(sheet)["answered"] == 0
    with pytest.raises(FileExistsError):
        study.write_sheets(tmp_path, ["One"])
    study.label(batch.assign(**{k: batch["document_id"].map(truth) == k for k in CONCEPTS}))
    assert [len(axes.patches) for axes in study.plot_diagnostics().axes] == [0, 0, 5] * 2


def test_the_client_imports_nothing_of_the_service():
    code = "import sys, nucleate.client; "
    code += "print({m[9:15] for m in sys.modules if m[:9] == 'nucleate.'})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "{'client'}\n"
