import io
import re
import zipfile

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    answer_dialog,
    fill,
    go,
    inspect,
    press,
    rows,
    saved,
    says,
    unfold,
)
from tests.planted import CONCEPTS, answers_for, nucleus, planted
from tests.serving import ids_of


def wave(seed):
    documents = planted(900, shares=(0.15, 0.2), seed=seed)
    return documents.with_columns(outlet=pl.Series(["Post", "Times", "Sun"] * 300))


def answer(api, study, documents, validation):
    for batch_id in validation["batch_ids"]:
        ids = ids_of(api.get(f"{study}/batches/{batch_id}"))
        api.label(study, answers_for(documents, ids), batch_id=batch_id)


@pytest.fixture
def validated(api):
    corpus = api.corpus(documents := wave(0))
    study = api.study(corpus, CONCEPTS, team={"coders": []})
    api.label(study, nucleus(documents, 10))
    validation = api.post(f"{study}/validations", size=300, double_coding=False)
    answer(api, study, documents, validation)
    return corpus, study, f"{study}/validations/{validation['id']}"


def estimate(page, kind, fields):
    fill(page, {"Analysis": kind, **fields})
    press(page, "Estimate")
    expect(page.locator("img.figure")).not_to_have_js_property("naturalWidth", 0)
    inspect(page, f"findings-{kind}")
    return pl.read_csv(saved(page, "Download the numbers"))


def test_findings_are_estimated_saved_and_kept(api, validated, visit):
    _, study, validation = validated
    page = visit(study, "findings")
    assert len(estimate(page, "trend", {"A line for each": "outlet"})) == 2 * 3 * 4
    assert b"<svg" in saved(page, "Download the figure")
    assert len(estimate(page, "table", {"Rows": "outlet", "Columns": "year", "Blue": False})) == 12
    assert len(estimate(page, "overlaps", {})) == 2
    fields = {
        "Predictor 1": "outlet",
        "Predictor 1: reference category": "Times",
        "Predictor 2": "year",
    }
    shown = estimate(page, "regression", fields)
    fit = api.post(
        f"{validation}/regressions", formula="Red ~ outlet + year", references={"outlet": "Times"}
    )
    assert shown["estimate"].to_list() == pytest.approx([one["estimate"] for one in fit["items"]])

    press(page, "Keep for the report")
    answer_dialog(page, "Keep", {"Its title": "Red by outlet"})
    press(rows(page, "Kept for the report"), "Show")
    says(page.get_by_role("dialog"), "outlet[Sun]")
    press(page, "Close")
    go(page, "Downloads")
    assert b"Red by outlet" in saved(page, "Download: Report")
    with zipfile.ZipFile(io.BytesIO(saved(page, "Download: The model"))) as model:
        assert "model.safetensors" in model.namelist()


def test_a_validated_study_has_one_next_step_and_gives_the_model_that_was_measured(
    api, validated, visit
):
    _, study, validation = validated
    page = visit(study, "progress")
    expect(page.locator(".next")).to_have_text(re.compile("Read your results"))
    expect(page.locator("main")).not_to_contain_text(re.compile("another batch|More labels"))
    go(page, "Results")
    for name in ("Share of texts", "Precision", "Recall", "F1"):
        box = page.locator(f"td[data-name='{name}']").first.bounding_box()
        assert 0 < box["x"] < box["x"] + box["width"] < 390

    batch = api.post(f"{study}/batches", size=60)
    api.label(study, answers_for(wave(0), ids_of(batch)), batch_id=batch["id"])
    go(page, "Downloads")
    fill(page, {"Tables as": "Parquet"})
    frozen = pl.read_parquet(saved(page, "Download: Classified texts"))["Red: probability"]
    assert frozen.equals(
        api.table(f"{validation}/predictions").filter(concept="Red")["probability"]
    )
    fill(page, {"Model": "The present one, with every label so far"})
    says(page, "Its accuracy has not been measured")
    assert not frozen.equals(
        pl.read_parquet(saved(page, "Download: Classified texts"))["Red: probability"]
    )


def test_the_next_wave_is_validated_topped_up_and_compared(api, validated, visit):
    corpus, study, _ = validated
    api.upload(corpus, later := wave(1), "later.parquet", vector_column="vector")
    page = visit(study, "validate")
    unfold(page, "Cover only some texts")
    page.get_by_label("later.parquet").press("Space")
    page.get_by_label("Model", exact=True).select_option(index=1)
    fill(page, {"Texts to code": 100, "Second judgement": "None"})
    press(page, "Freeze the model and draw the sample")
    answer_dialog(page, "Draw the sample")
    says(page, "100 answers to go")

    go(page, "Results")
    says(page, "It rests on 300 sampled answers")
    page.get_by_label("Sample to read", exact=True).select_option(index=1)
    says(page, "This sample still lacks 100 answers")
    inspect(page, "results-open")
    go(page, "Validation")
    page.get_by_role("button", name="Top up").first.press("Enter")
    fill(page, {"Margin wanted, in percentage points": 3})
    press(page, "How many would that take?")
    says(page, "texts in all")
    inspect(page, "top-up")
    press(page, "Draw more texts")
    says(page, "Draw the next")
    first, second = api.get(f"{study}/validations")["items"]
    assert (second["model_id"], len(second["batch_ids"])) == (first["model_id"], 2)
    answer(api, study, later, second)

    go(page, "Findings")
    changes = estimate(page, "comparison", {})
    assert changes["pooled_estimate"].count() == len(changes) == 8
    fill(page, {"Analysis": "trend"})
    unfold(page, "Pool with other waves")
    page.get_by_role("checkbox", name="Validation 1").press("Space")
    assert estimate(page, "trend", {})["documents"].sum() == 2 * 1800
