import subprocess

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn.linear_model import LinearRegression, LogisticRegression

from nucleate.analyses.formulas import parse
from nucleate.methods.estimates import Observed
from nucleate.methods.regression import CLUSTER, Regression
from nucleate.methods.sample_design import stratified_design
from nucleate.problems import Refused
from tests.serving import Failed, succeeds


def regress(api, validation, formula=None, **request):
    answer = api.post(f"{validation}/regressions", formula=formula, **request)
    return {one["term"]: one for one in answer["items"]}


@pytest.mark.skipif(not succeeds("Rscript", "-e", "library(survey)"), reason="needs R with survey")
@pytest.mark.parametrize(("family", "theirs"), [("logit", "quasibinomial"), ("linear", "gaussian")])
def test_the_estimates_are_svyglms(api, validation, tmp_path, family, theirs):
    query = {"concept": "Red", "format": "csv", "verbatim": True}
    (tmp_path / "v.csv").write_bytes(
        api.call("GET", f"{validation}/documents", params=query).content
    )
    terms = "outlet * size + factor(year)"
    script = f"""
        d <- subset(read.csv("v.csv"), !is.na(label)); options(survey.lonely.psu = "adjust")
        design <- survey::svydesign(~1, strata = ~stratum, weights = ~weight, data = d)
        cat(format(coef(survey::svyglm(label ~ {terms}, design, family = {theirs})), digits = 12))
    """
    printed = subprocess.check_output(["Rscript", "-e", script.strip()], cwd=tmp_path)
    ours = regress(api, validation, f"Red ~ {terms}", family=family, uses_model=False)
    assert list(ours)[:4] == ["(Intercept)", "outlet[Sun]", "size", "year[2001]"]
    expected = list(map(float, printed.split()))
    assert [one["estimate"] for one in ours.values()] == pytest.approx(expected, abs=1e-5)
    usual = regress(api, validation, f"Red ~ {terms}", family=family)
    for term, one in ours.items():
        assert usual[term]["estimate"] == pytest.approx(one["estimate"], abs=3 * one["std_error"])
    assert usual["size"]["std_error"] < ours["size"]["std_error"]


def test_a_formula_and_its_parts_give_the_same(api, validation):
    parts = {"concept": "red", "covariates": ["SIZE"], "interactions": [["outlet", "size"]]}
    one = regress(api, validation, **parts, references={"outlet": "sun"})
    other = regress(api, validation, "`Red` ~ size + outlet*size", references={"outlet": "Sun"})
    assert one == other
    assert one["outlet[BBC]"]["upper"] < 0
    by_date = regress(api, validation, "Red ~ date", periods={"date": "year"})
    assert (
        by_date["date[2002]"]["estimate"]
        == regress(api, validation, "Red ~ C(year)")["year[2002]"]["estimate"]
    )


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("Red ~ gaps", '"gaps" has no value for 300 documents'),
        ("Red ~ size + twice", 'collinear.*"twice"'),
        ("Red ~ red", "both sides"),
        ("Red ~ truth", 'separated: all .* for "truth"'),
        ("Red ~ typo", '"high", which is not a number'),
        ("Red ~ outlet:size", "lacks its main effects"),
        ("Red ~ log(size)", "cannot be read"),
        ("Red ~ id", "3,000 groups"),
        ("size ~ year", "needs one concept"),
        ("size ~ Red", "logit needs 0 and 1"),
        ("Red ~ factor(author) * factor(year)", "159 coefficients"),
    ],
)
def test_a_regression_that_cannot_be_fitted_names_the_cause(api, validation, formula, words):
    with pytest.raises(Failed, match=words):
        regress(api, validation, formula)


def test_incomplete_documents_are_left_out_on_request(api, validation):
    answer = api.post(f"{validation}/regressions", formula="Red ~ gaps", drop_missing=True)
    assert (answer["documents"], "left out" in answer["notes"][-1]) == (2700, True)


def simulated(seed, count=6000, clustered=False):
    """A model that misses a third of a rare concept, with a sample of 500."""
    rng = np.random.default_rng(seed)
    cluster = np.arange(count) // 100
    x = rng.normal(size=count // 100)[cluster] if clustered else rng.normal(size=count)
    shared = rng.normal(size=count // 100)[cluster] * clustered
    true = rng.random(count) < expit(-3 + 0.6 * x + shared)
    p = expit(rng.normal(size=count) - 5 + 6 * (true & (rng.random(count) < expit(0.7 + x))))
    none = np.zeros(count, int)
    design = stratified_design(p[:, None], p[:, None] > 0.3, none, none, 500)
    sample = design.draw(500, none[:0], rng)
    view = design.strata, none == 0, p, p > 0.3, none == 1, np.full(count, np.nan)
    columns = {"x": x, "y": x + 2 * true + rng.normal(size=count)}
    return Observed(*view, sample, (~true[sample]).astype(int)), true, columns, cluster


def test_intervals_hold_what_coding_everything_would_give():
    held = []
    for seed in range(80):
        observed, true, columns, _ = simulated(seed)
        x, y = columns["x"][:, None], columns["y"]
        outcome = Regression("logit", "c", "c", [["x"]], {}).fit(observed, columns).items[1]
        predictor = (
            Regression("linear", "c", "y", [["c"], ["x"]], {}).fit(observed, columns).items[1]
        )
        whole = (
            LogisticRegression(alpha=1e-9).fit(x, true).coef_[0, 0],
            LinearRegression().fit(np.column_stack([true, x]), y).coef_[0],
        )
        held.append(
            [
                one.lower <= b <= one.upper
                for one, b in zip((outcome, predictor), whole, strict=True)
            ]
        )
    assert np.mean(held, axis=0).min() >= 0.9


def test_a_cluster_widens_the_interval_as_far_as_the_estimate_varies():
    model, plain, wide = Regression("linear", "c", "c", [["x"]], {}, "process"), [], []
    for seed in range(60):
        observed, _, columns, cluster = simulated(seed, clustered=True)
        plain.append(model.fit(observed, columns).items[1])
        wide.append(model.fit(observed, columns | {CLUSTER: cluster * 1.0}).items[1])
    spread = np.std([one.estimate for one in wide])
    errors = [np.mean([one.std_error**2 for one in own]) ** 0.5 for own in (plain, wide)]
    assert errors[0] < errors[1]
    assert 0.85 * spread < errors[1] < 1.5 * spread


def test_a_number_that_separates_and_too_few_yeses_are_named():
    observed, true, _, _ = simulated(0)
    model = Regression("logit", "c", "c", [["x"]], {})
    with pytest.raises(ValueError, match='separated: "x"'):
        model.fit(observed, {"x": true + np.linspace(0, 0.5, len(true))})
    with pytest.raises(ValueError, match=r"Only \d coded documents have a yes"):
        model.fit(
            observed, {"x": np.where(np.arange(len(true)) < 100, np.arange(len(true)), np.nan)}
        )


def test_the_concept_can_be_a_predictor(api, validation, news):
    found = regress(api, validation, "shares ~ Red + size", family="linear", cluster="author")[
        "Red"
    ]
    x = news.select(pl.col("truth") == "Red", "size")
    whole = LinearRegression().fit(x.to_numpy(), news["shares"]).coef_[0]
    assert found["estimate"] == pytest.approx(whole, abs=2 * found["std_error"])
    assert found["std_error"] < 0.3


def test_formulas_expand_as_in_r():
    formula = parse("`a b` ~ 1 + (x + factor(y)) * z + z:x + Größe.2")
    assert (formula.outcome, formula.categorical) == ("a b", ["y"])
    assert formula.terms == [("x",), ("y",), ("z",), ("Größe.2",), ("x", "z"), ("y", "z")]
    for text in (
        "a ~",
        "a ~ b ~ c",
        "a ~ (b",
        "a ~ " + "(" * 900 + "b",
        "a ~ " + "*".join("bcdefghijklm"),
    ):
        with pytest.raises(Refused):
            parse(text)
