import subprocess

import polars as pl
import pytest

from tests.coding.sheets import filled, handed_out, rows_of, saved, send_back
from tests.coding.team import current
from tests.planted import CONCEPTS, answers_for, planted
from tests.servers import program
from tests.serving import ids_of


@pytest.mark.parametrize("form", ["xlsx", "ods", "xls", "csv:Text - txt - csv (StarCalc):59,34,76"])
def test_a_workbook_that_libreoffice_saved_again_comes_back(api, tmp_path, form):
    documents = planted(12, shares=(0.3, 0.3)).with_columns(text='=1+1 "ü"\n' + pl.col("text"))
    study = api.study(api.corpus(documents), CONCEPTS)
    batch = api.post(f"{study}/batches", size=12, strategy="random")
    [book] = handed_out(api, study, coders=["One"]).values()
    (tmp_path / "sheet.xlsx").write_bytes(saved(book, filled(rows_of(book), documents)[::-1]))
    convert = [program("soffice"), f"-env:UserInstallation=file://{tmp_path.parent}/profile"]
    convert += ["--headless", "--convert-to", form, "--outdir", "out", "sheet.xlsx"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)
    [again] = (tmp_path / "out").iterdir()
    assert send_back(api, study, again.read_bytes(), again.name)["new"] == 12
    said = answers_for(documents, ids_of(batch))
    assert current(api, study) == {(k, name): said[k][name] for k in said for name in CONCEPTS}
    if form == "xlsx":
        assert {row["text to code"] for row in rows_of(again.read_bytes())} == set(
            documents["text"]
        )
