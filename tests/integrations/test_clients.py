import re
import sys

import httpx
import polars as pl
import pytest

from nucleate.client import Nucleate, NucleateError
from tests.scripted import HANG_UP, scripted
from tests.servers import ROOT

TUTORIALS = {"python": "clients/python/tutorial.py", "r": "clients/r/inst/examples/tutorial.R"}
R_PACKAGE = ROOT / "clients/r"
# These are older than the check. Take a file off the list when it is reworked.
UNLINTED = [
    "R/corpus.R",
    "R/showing.R",
    "R/study.R",
    "tests/testthat.R",
    "tests/testthat/test-frames.R",
]
PROBLEM = {"detail": "No. Do this.", "remedy": "Do this.", "status": 409}
CODED = PROBLEM | {"type": "conflict", "cause": "No."}


def test_r_cmd_check_is_clean(run, tmp_path):
    run(tmp_path, "R", "CMD", "build", ROOT / "clients/r")
    report = run(tmp_path, "R", "CMD", "check", "--no-manual", *tmp_path.glob("*.tar.gz"))
    assert "Status: OK" in report, report


def test_lintr_finds_nothing(run):
    files = {path.relative_to(R_PACKAGE).as_posix() for path in R_PACKAGE.rglob("*.R")}
    assert files > set(UNLINTED)
    script = """
        linters <- lintr::linters_with_defaults(lintr::line_length_linter(100))
        for (file in commandArgs(TRUE)) for (found in lintr::lint(file, linters)) print(found)
    """
    assert run(R_PACKAGE, "Rscript", "-e", script.strip(), *sorted(files - {*UNLINTED})) == ""


def test_both_clients_name_the_zone_of_an_rds_file(run, api, tmp_path):
    (tmp_path / "script.R").write_text(
        """
        Sys.setenv(TZ = "Asia/Tokyo")
        news <- data.frame(text = "a", vector = "[1, 0]", day = as.POSIXct("2020-01-01"))
        saveRDS(news, "a.rds")
        corpus <- nucleate::nuc_import("a.rds", "R",
          vector_column = "vector", time_zone = "Asia/Tokyo")
        writeLines(nucleate::nuc_documents(corpus)$day, "day.txt")
        """
    )
    run(tmp_path, "Rscript", "script.R")
    assert (tmp_path / "day.txt").read_text() == "2020-01-01\n"
    options = {"vector_column": "vector", "time_zone": "Asia/Tokyo"}
    corpus = Nucleate(api.url, api.token).import_corpus(tmp_path / "a.rds", "Python", **options)
    assert corpus.documents()["day"].to_list() == ["2020-01-01"]


def r_uploads(run, folder, server):
    """What R prints for two uploads, with four short pauses allowed for each."""
    (folder / "a.csv").write_text("text\nthe only document\n")
    (folder / "script.R").write_text(
        f"""
        options(nucleate.pauses = rep(0.01, 4))
        corpus <- list(service = nucleate::nuc_connect("{server.url}"), path = "/v1/corpora/a")
        for (call in 1:2) tryCatch(
          withCallingHandlers(nucleate::nuc_append(corpus, "a.csv"), message = stop),
          nucleate_error = function(error) cat(error$status, error$cause, "\\n")
        )
        """
    )
    return run(folder, "Rscript", "script.R")


def test_r_repeats_a_whole_upload_with_one_key_and_the_next_has_its_own(run, tmp_path):
    with scripted(HANG_UP, 502, 503, 504, 200) as server:
        assert r_uploads(run, tmp_path, server) == ""
    *tries, later = (headers["Idempotency-Key"] for headers, _ in server.requests)
    assert tries == [tries[0]] * 5
    assert later != tries[0]
    assert all(b"the only document" in body for _, body in server.requests)


@pytest.mark.parametrize(
    ("status", "tries", "words"),
    [(HANG_UP, 5, "cannot be reached"), (503, 5, "503 http"), (429, 1, "429 http")],
)
def test_r_gives_up_after_its_pauses_and_at_once_on_a_refusal(run, tmp_path, status, tries, words):
    with scripted(status) as server:
        assert r_uploads(run, tmp_path, server).count(words) == 2
    assert len(server.requests) == 2 * tries


def python_error(status, body, content_type="application/problem+json"):
    answer = httpx.Response(status, json=body, headers={"Content-Type": content_type})
    lab = Nucleate("http://nucleate.invalid", "t", transport=httpx.MockTransport(lambda _: answer))
    with pytest.raises(NucleateError) as failure:
        lab.call("POST", "/v1/corpora")
    return {"detail": str(failure.value), **vars(failure.value)}


@pytest.mark.parametrize("problem", [CODED, PROBLEM, {"detail": "No."}])
def test_a_python_error_carries_the_fields_that_the_problem_has(problem):
    absent = {"type": None, "cause": None, "remedy": "", "status": 409}
    assert python_error(409, problem) == absent | problem


def test_a_python_error_carries_the_fields_of_a_failed_job():
    job = {"id": "a", "kind": "Import", "state": "failed", "error": CODED}
    assert python_error(202, job, "application/json") == CODED


@pytest.mark.parametrize("content_type", ["text/html", "application/problem+json"])
def test_a_python_error_from_a_proxy_has_a_cause_and_no_type(content_type):
    error = python_error(403, {"title": "Forbidden"}, content_type)
    assert (error["type"], error["status"]) == (None, 403)
    assert error["cause"] == "http://nucleate.invalid answered with the status 403."
    assert error["detail"] == f"{error['cause']} {error['remedy']}"


@pytest.mark.parametrize("language", TUTORIALS)
def test_a_tutorial_goes_from_a_file_to_findings_in_30_lines(
    api, run, public_corpus, tmp_path, language
):
    script = ROOT / TUTORIALS[language]
    assert len(script.read_text().splitlines()) <= 30
    assert script.read_text() in (ROOT / "docs" / f"{language}.md").read_text()
    news = public_corpus("nyt_cap").select("id", "text", "year", topic="label").gather_every(3)
    news.write_csv(tmp_path / "headlines.csv")
    shown = run(tmp_path, "Rscript" if language == "r" else sys.executable, script)
    assert re.search(r"Immigration +prevalence +0\.0\d+", shown)
    assert re.search(r"\byear +-?0\.\d+", shown)
    assert "Immigration" in (tmp_path / "trend.svg").read_text()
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
