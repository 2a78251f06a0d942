import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer

from nucleate.methods import learner, ridge
from nucleate.methods.arrays import unit
from nucleate.methods.calibration import best_threshold, calibrate
from nucleate.methods.features import _largest, fit_space, plain
from nucleate.methods.joining import Joiner
from nucleate.methods.words import Vocabulary
from tests.planted import f1, planted


def vectors_of(documents):
    return unit(documents["vector"].to_numpy())


def learn(documents, rows, targets=None):
    """The model's predicted and probabilities for Red, and the truth."""
    _, features = fit_space(documents["text"], vectors_of(documents))
    true, everyone = (documents["truth"] == "Red").to_numpy(), np.ones(len(documents), bool)
    unlabelled = everyone.copy()
    unlabelled[rows] = False
    targets = true[rows, None].astype(float) if targets is None else targets
    evidence = learner.Evidence(
        features, everyone, unlabelled, features[rows], targets, features[rows[:0]]
    )
    model, logits, _ = learner.fit(evidence, seed=0)
    probabilities, predicted = model.predict(logits, exclusive=False)
    return predicted[:, 0], probabilities[:, 0], true


def test_one_example_and_no_negative_ranks_the_concept_first(documents):
    _, probabilities, true = learn(documents, np.flatnonzero(documents["truth"] == "Red")[:1])
    assert true[np.argsort(-probabilities)[:20]].mean() > 5 * true.mean()


@pytest.mark.parametrize("share", [0.04, 0.3, 0.7])
def test_ten_examples_are_enough_whether_the_concept_is_rare_or_common(share):
    documents = planted(shares=(share, 0.05), noise=0.15)
    is_red = (documents["truth"] == "Red").to_numpy()
    rows = np.r_[np.flatnonzero(is_red)[:10], np.flatnonzero(~is_red)[:10]]
    predicted, _, true = learn(documents, rows)
    assert f1(predicted, true) > 0.85


@pytest.mark.parametrize("share", [0.04, 0.5])
def test_the_solver_for_many_labels_agrees_with_the_exact_one(monkeypatch, share):
    documents = planted(shares=(share, 0.05))
    _, exact, _ = learn(documents, np.arange(900))
    monkeypatch.setattr(ridge, "MAX_FOR_AN_INVERSE", 300)
    _, stepped, _ = learn(documents, np.arange(900))
    assert np.abs(stepped - exact).mean() < 0.01
    assert np.abs(stepped - exact).max() < 0.12


def test_a_concept_that_was_not_asked_is_not_a_no(documents):
    red = np.flatnonzero(documents["truth"] == "Red")[:20]
    targets = np.where(np.arange(20) < 8, 1, np.nan)[:, None]
    predicted, _, _ = learn(documents, red, targets)
    assert predicted[red[8:]].mean() > 0.6


def test_held_out_scores_are_those_of_a_refit_without_the_label():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(30, 5)), (rng.random(30) < 0.3).astype(np.float32)
    seen = plain(x.astype(np.float32))
    problem = ridge.Problem(np.arange(30), y, np.ones(30), 30, 0, np.zeros(0))
    [(_, held_out)] = ridge.solve(seen, [problem])
    kernel = ridge.kernel(seen) + ridge.PENALTY * np.eye(30)
    refitted = kernel[0, 1:] @ np.linalg.solve(kernel[1:, 1:], y[1:])
    assert held_out[0] == pytest.approx(refitted, abs=1e-4)


def test_many_labels_outweigh_the_prior_of_the_calibration():
    rng = np.random.default_rng(0)
    scores = rng.random(50_000)
    targets = rng.random(50_000) < expit(8 * scores - 5)
    assert calibrate(scores, targets) == pytest.approx((8, -5), rel=0.05)


def test_the_cut_gives_the_best_f1_when_the_probabilities_are_right():
    rng = np.random.default_rng(0)
    logits = rng.normal(-5, 2.5, 200_000)
    true = rng.random(len(logits)) < expit(logits)
    best = max(f1(logits >= cut, true) for cut in np.linspace(-3, 2, 51))
    assert f1(logits >= best_threshold(logits), true) > best - 0.003


def test_a_text_from_outside_gets_the_features_of_its_twin_in_the_corpus(documents):
    space, features = fit_space(documents["text"], vectors_of(documents))
    again = space.transform(documents["text"][:50], vectors_of(documents)[:50])
    assert again.dense == pytest.approx(features.dense[:50], abs=1e-5)
    assert (again.words != features.words[:50]).nnz == 0


@pytest.mark.parametrize("width", [12, 641, 5000])
def test_the_quick_search_finds_the_exact_neighbours(width):
    values = np.random.default_rng(0).random((40, width))
    assert (_largest(values, 10) == np.argsort(-values, axis=1)[:, :10]).all()


def test_words_are_weighted_as_scikit_learn_does(documents):
    texts = documents["text"][:200]
    ours = Vocabulary.fit(texts)[1]
    theirs = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts)
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-5)


def test_scripts_without_spaces_give_pairs_of_characters():
    terms = Vocabulary.fit(pl.Series(["环境污染 Immigration", "治理污染immigrants"]))[0].terms
    assert set(terms) == {"污", "染", "污染", "immig"}


def test_finding_most_positives_does_not_silence_the_model_about_the_rest():
    recalls = []
    for seed in range(6):
        documents = planted(3000, (0.05, 0.05), seed, noise=0.36)
        _, probabilities, true = learn(documents, np.arange(600))
        found = np.union1d(np.arange(600), np.argsort(-probabilities)[:300])
        predicted, _, _ = learn(documents, found)
        left = np.setdiff1d(np.flatnonzero(true), found)
        recalls.append(predicted[left].mean())
    assert np.mean(recalls) > 0.05


def joined(documents, stronger, read=slice(None)):
    first, known = vectors_of(documents), np.zeros_like(stronger)
    known[read] = stronger[read]
    joiner = Joiner.fit(first[read], known[read])
    return fit_space(documents["text"], joiner.join(np.hstack([first, known])), joiner)[1]


def fit_on(features, true, rows):
    everyone = np.ones(len(features), bool)
    unlabelled = learner.still_unlabelled(everyone, np.arange(len(features)), rows)
    seen = features[rows], true[rows, None].astype(float), features[rows[:0]]
    return learner.fit(learner.Evidence(features, everyone, unlabelled, *seen), seed=0)


@pytest.mark.parametrize("seed", range(3))
def test_the_stronger_encoder_is_used_unless_the_labels_speak_against_it(seed):
    documents = planted(1500, (0.2, 0.05), seed)
    true, rng = (documents["truth"] == "Red").to_numpy(), np.random.default_rng(seed)
    useless = unit(rng.normal(size=(1500, 64)).astype(np.float32))
    useful = vectors_of(planted(1500, (0.2, 0.05), seed, noise=0.1))
    for stronger, is_used in ((useless, False), (useful, True)):
        features = joined(documents, stronger)
        model, logits, _ = fit_on(features, true, np.arange(400))
        assert model.dense[-features.stronger :].any() == is_used
        assert f1(logits[400:, 0] > model.thresholds[0], true[400:]) > 0.8


def test_texts_that_the_stronger_encoder_has_not_read_are_classified_by_the_first(documents):
    true, stronger = (documents["truth"] == "Red").to_numpy(), vectors_of(planted(noise=0.1))
    model, logits, _ = fit_on(joined(documents, stronger, slice(800)), true, np.arange(400))
    alone, _, _ = learn(documents, np.arange(400))
    assert f1(logits[800:, 0] > model.thresholds[0], true[800:]) > f1(alone[800:], true[800:]) - 0.1


def test_texts_without_a_vector_are_placed_by_their_words(documents):
    texts, vectors = documents["text"] + " " + documents["truth"], vectors_of(documents)
    vectors[500:] = 0
    dense, true = fit_space(texts, vectors)[1].dense, (documents["truth"] == "Red").to_numpy()
    similarity = dense[500:] @ dense[:500][true[:500]].mean(axis=0)
    assert true[500:][np.argsort(-similarity)[:20]].mean() > 0.8
