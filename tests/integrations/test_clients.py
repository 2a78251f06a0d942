import os
import re
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from tests.servers import program

ROOT = Path(__file__).parents[2]
TUTORIALS = {"python": "clients/python/tutorial.py", "r": "clients/r/inst/examples/tutorial.R"}


@pytest.fixture(scope="module")
def run(api, tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    environment = os.environ | {
        "PATH": f"{program('R').parent}{os.pathsep}{os.environ['PATH']}",
        "NUCLEATE_URL": api.url,
        "NUCLEATE_TOKEN": api.account("lead").token,
        "R_LIBS": str(library),
        "LANG": "C.UTF-8",
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
    }

    def run(folder, *command):
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(library, "R", "CMD", "INSTALL", ROOT / "clients/r")
    return run


def test_r_cmd_check_is_clean(run, tmp_path):
    run(tmp_path, "R", "CMD", "build", ROOT / "clients/r")
    report = run(tmp_path, "R", "CMD", "check", "--no-manual", *tmp_path.glob("*.tar.gz"))
    assert "Status: OK" in report, report


@pytest.mark.parametrize("language", TUTORIALS)
def test_a_tutorial_is_a_whole_study_in_25_lines(api, run, public_corpus, tmp_path, language):
    script = ROOT / TUTORIALS[language]
    assert len(script.read_text().splitlines()) <= 25
    assert script.read_text() in (ROOT / "docs" / f"{language}.md").read_text()
    news = public_corpus("nyt_cap").select("id", "text", "year", topic="label").gather_every(3)
    news.write_csv(tmp_path / "headlines.csv")
    shown = run(tmp_path, "Rscript" if language == "r" else sys.executable, script)
    assert re.search(r"Immigration +prevalence +0\.0\d+", shown)
    assert "stratified by year" in (tmp_path / "report.html").read_text()
    study = f"/v1/studies/{api.get('/v1/studies', limit=10_000)['items'][-1]['id']}"
    [validation] = api.get(f"{study}/validations")["items"]
    for item in api.get(f"{study}/validations/{validation['id']}/estimates")["items"]:
        truth = news.select((pl.col("topic") == item["concept"]).mean()).item()
        assert item["prevalence"]["estimate"] == pytest.approx(truth, abs=0.015)


def test_ids_missing_values_and_scripts_survive_r(run, tmp_path):
    (tmp_path / "script.R").write_text(
        r"""
        library(nucleate)
        texts <- data.frame(
          id = c("007", "1234567890123456789", "1e5", "NA"),
          text = c("Bürger \"a\"\nb", "שלום 政府 😀", "NA", NA),
          outlet = factor(c(iconv("Süd", "UTF-8", "latin1"), NA, "NA", "=1")),
          day = as.Date("2024-01-31") + 0:3, count = c(100000, NA, 0.1, 3),
          flag = c(TRUE, NA, FALSE, TRUE)
        )
        texts$vector <- diag(4)
        corpus <- nuc_import(texts, "R's", vector_column = "vector")
        stopifnot(identical(as.list(nuc_documents(corpus)), list(
          id = texts$id, text = c(texts$text[1:3], ""), outlet = c("Süd", NA, "NA", "=1"),
          day = format(texts$day), count = c("100000", NA, "0.1", "3"),
          flag = c("true", NA, "false", "true")
        )))
        study <- nuc_create_study(corpus, "Ü", "Bürger rechte")
        stopifnot(nrow(nuc_labels(study)) == 0)
        batch <- nuc_draw(study, 2, "random", where = list(id = texts$id[1:2]),
                          concepts = "Bürger rechte")
        stopifnot(nuc_label(study, data.frame(batch, `Bürger rechte` = c(1, NA))) == 1)
        stopifnot(sum(is.na(nuc_predictions(nuc_study("Ü"))$predicted)) == 1)
        stopifnot(nuc_read_sheet(study, nuc_write_sheets(study, "out", "Zoë"))$answered == 0)
        stopifnot(nrow(nuc_search(study, "absent")) == 0)
        many <- data.frame(text = paste("a", 1:150), v = "1 2")
        many <- nuc_import(many, "Many", vector_column = "v")
        stopifnot(nrow(nuc_call(many, "GET", "/documents")$items) == 150)
        error <- tryCatch(nuc_import(texts["id"], "Refused"), nucleate_error = function(e) e)
        stopifnot(grepl("text_column", error$remedy), !"Refused" %in% nuc_corpora()$name)
        """
    )
    assert run(tmp_path, "Rscript", "script.R") == ""
