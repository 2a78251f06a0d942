import io
import subprocess
import sys
import zipfile
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from nucleate.client import Nucleate
from tests.analyses.conftest import with_metadata
from tests.planted import CONCEPTS, planted
from tests.serving import Failed, ids_of
from tests.validation.training import train

is_red = pl.col("truth") == "Red"


def holds(interval, value):
    return interval["lower"] <= value <= interval["upper"]


def last_part(path):
    return path.rpartition("/")[2]


def recomputed(api, study, folder, **options):
    content = api.call("GET", f"{study}/archive.zip", params=options).content
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    printed = subprocess.check_output([sys.executable, "recompute.py"], cwd=folder)
    return pl.read_csv(printed, infer_schema_length=None)


def test_a_table_has_each_cell_and_its_difference_within_the_column(api, validation, news):
    request = {"rows": "outlet", "columns": "date", "periods": {"date": "year"}, "chart": True}
    answer = api.post(f"{validation}/tables", **request, concepts=["Red"])
    true = {key: own.select(is_red.mean()).item() for key, own in news.group_by("outlet", "year")}
    cells = {(one["row"], int(one["column"])): one for one in answer["items"]}
    assert sum(holds(cells[key]["prevalence"], share) for key, share in true.items()) >= 7
    for year in range(2000, 2004):
        sun, bbc = cells["Sun", year], cells["BBC", year]
        gap = sun["prevalence"]["estimate"] - bbc["prevalence"]["estimate"]
        assert (sun["difference"]["estimate"], bbc["difference"]) == (pytest.approx(gap), None)
    assert "Sun" in ElementTree.fromstring(answer["chart"]).itertext()


def test_a_trend_is_the_same_by_years_and_by_dates(api, validation):
    by_year, by_date = (api.post(f"{validation}/trends", time=name) for name in ("year", "date"))
    assert by_year["items"] == by_date["items"]
    line = api.post(f"{validation}/regressions", formula="Red ~ year", family="linear")["items"][1]
    assert by_year["slopes"][0]["change"]["upper"] == pytest.approx(line["upper"])
    assert by_date["times"]["2001"] == pytest.approx(2001.5, abs=0.1)


def test_overlapping_concepts_are_estimated_together(api, news):
    wide = (news["truth"] != "none") & (news["year"] > 2000)
    truth = dict(zip(news["id"], zip(news["truth"] == "Red", wide, strict=True), strict=True))
    study = api.study(api.corpus(news), ["Red", "Wide"])
    for part, request in (("batches", {"strategy": "random"}), ("validations", {})):
        drawn = api.post(f"{study}/{part}", size=600, **request)
        said = {
            k: dict(zip(["Red", "Wide"], np.where(truth[k], "yes", "no").tolist(), strict=True))
            for k in ids_of(drawn)
        }
        api.label(study, said, batch_id=drawn.get("batch_id", drawn["id"]))
    red, other = api.post(f"{study}/validations/{drawn['id']}/overlaps", chart=True)["items"]
    both = (wide & (news["truth"] == "Red")).mean()
    assert red["both"]["estimate"] == pytest.approx(both, abs=0.015)
    assert red["share_with_other"]["estimate"] == pytest.approx(0.75, abs=0.15)
    assert other["share_with_other"]["estimate"] == pytest.approx(both / wide.mean(), abs=0.1)


@pytest.fixture(scope="module")
def waves(api, news, validate):
    """The second has twice the share of Red, and vectors that tell less."""
    study = api.study(corpus := api.corpus(news), CONCEPTS)
    train(api, study, news, 200)
    first = validate(study, news)
    later = with_metadata(planted(2000, (0.16, 0.1), 1, 0.6).with_columns(year=2004), 1)
    api.upload(corpus, later, vector_column="vector")
    train(api, study, later, 50)
    new = [one["id"] for one in api.get(f"{corpus}/imports")["items"] if one["documents"] == 2000]
    return study, first, validate(study, later, imports=new, model_of=last_part(first)), later


def test_the_next_wave_is_validated_alone_and_compared(api, waves, news):
    _, first, second, later = waves
    red = api.get(f"{second}/estimates")["items"][0]["prevalence"]
    assert red["estimate"] == pytest.approx(later.select(is_red.mean()).item(), abs=0.05)
    assert red["denominator"].startswith("all 2,000 documents")
    frozen = [api.table(f"{one}/predictions") for one in (first, second)]
    assert frozen[0]["probability"].equals(frozen[1]["probability"])
    assert frozen[1]["covered"].to_list() == [False] * 6000 + [True] * 4000
    answer = api.post(f"{second}/comparisons", earlier=last_part(first), chart=True)
    prevalence, _, _, f1 = answer["items"][:4]
    assert (answer["same_model"], prevalence["moved"], f1["moved"]) == (True, True, True)
    parts = 3 * prevalence["earlier"]["estimate"] + 2 * prevalence["later"]["estimate"]
    assert prevalence["pooled"]["estimate"] == pytest.approx(parts / 5)


def test_waves_pool_only_if_they_share_no_document(api, waves, news, validate):
    study, first, second, later = waves
    answer = api.post(f"{second}/trends", time="year", concepts=["Red"], pool=[last_part(first)])
    assert [one["column"] for one in answer["items"]] == ["2000", "2001", "2002", "2003", "2004"]
    assert answer["slopes"][0]["change"]["lower"] > 0
    both = pl.concat([news, later], how="vertical_relaxed")
    third = validate(study, both, 100, where={"year": {"min": 2003}})
    assert set(api.table(f"{third}/documents", concept="Red")["year"]) == {"2003", "2004"}
    with pytest.raises(Failed, match="cannot be pooled"):
        api.post(f"{third}/trends", time="year", pool=[last_part(first)])


def test_kept_analyses_are_in_the_report_and_the_archive_repeats_them(api, waves, tmp_path):
    study, first, second, _ = waves
    pool = [last_part(first)]
    formula = "Red ~ outlet + size"
    api.post(
        f"{second}/regressions", formula=formula, cluster="author", pool=pool, keep="<Table 1>"
    )
    api.post(f"{second}/trends", time="date", by="outlet", pool=pool, keep="Figure 1")
    api.post(f"{second}/comparisons", earlier=pool[0], keep="Drift")
    report = api.call("GET", f"{study}/report.html").text
    assert all(words in report for words in ("&lt;Table 1&gt;", "outlet[Sun]", "Figure 1", "Drift"))
    table = recomputed(api, study, tmp_path / "with", columns=True)
    assert {"analysis-1", "analysis-2", "analysis-3"} < set(table["validation"])
    assert table["as_reported"].all()
    assert "analysis-3" in recomputed(api, study, tmp_path / "without")["validation"]
    assert not any(b"Sun" in path.read_bytes() for path in (tmp_path / "without").rglob("*.[cj]s*"))
    for kept in api.get(f"{study}/analyses")["items"]:
        api.call("DELETE", f"{study}/analyses/{kept['id']}")
    assert "Figure 1" not in api.call("GET", f"{study}/report.md").text


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_python_client_gives_tables_and_charts(api, waves, tmp_path):
    study = Nucleate(api.url, api.token).study(last_part(waves[0]))
    first, second = study.validation(1), study.validation(2)
    fitted = second.regress("Red ~ size", pool=[first])
    assert fitted.covariance.loc["size", "size"] == pytest.approx(fitted.table["std_error"][1] ** 2)
    assert len(first.table("outlet", "year").table) == 16
    assert list(first.trend("year", by="outlet").slopes["row"]) == ["BBC", "Sun"] * 2
    assert second.compare(first).save_chart(tmp_path / "a.svg").read_text().endswith("</svg>\n")


def test_a_validation_keeps_its_groups_when_their_column_is_recoded(api, news, validate):
    study = api.study(corpus := api.corpus(news[:800]), CONCEPTS)
    train(api, study, news, 100)
    before = api.get(f"{(validation := validate(study, news, 200, by='outlet'))}/groups")
    recoded = news[:800].select("id", outlet=pl.col("year") % 2).write_csv().encode()
    files = {"file": ("outlets.csv", recoded)}
    api.call("POST", f"{corpus}/metadata-imports", files=files, data={"replace": "true"})
    assert api.get(f"{validation}/groups") == before
    assert api.post(f"{validation}/trends", time="year", by="outlet")["reference"] == "0"


def test_no_slope_comes_from_an_uncoded_sample_or_from_one_period(api, news, validate):
    with_gaps = news.with_columns(gaps=pl.when(pl.col("author") > 3).then("outlet"))
    train(api, study := api.study(api.corpus(with_gaps), CONCEPTS), news, 200)
    uncoded = api.post(f"{study}/validations", size=100)
    slopes = api.post(f"{study}/validations/{uncoded['id']}/trends", time="year")["slopes"]
    assert [(one["change"], "no yes or no" in one["note"]) for one in slopes] == [(None, True)] * 2
    validation = validate(study, news, 300, where={"year": 2001})
    by_year, by_month = (
        api.post(f"{validation}/trends", time="date", period=period) for period in ("year", "month")
    )
    assert [one["note"] for one in by_year["slopes"]] == [
        "Its documents are all of one period."
    ] * 2
    assert all(one["change"] for one in by_month["slopes"])
    assert api.get(f"{validation}/groups", by="gaps")["reference"] == "BBC"
