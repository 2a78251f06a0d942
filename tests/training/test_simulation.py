import subprocess

import numpy as np
import polars as pl
import pytest

from nucleate.classifiers.registry import CLASSIFIERS
from nucleate.methods.arrays import unit
from nucleate.methods.copies import near_copies
from nucleate.methods.features import fit_space
from nucleate.methods.strategies import STRATEGIES
from nucleate.training.replay import Material, Replay
from nucleate.training.simulating import with_errors
from tests.planted import CONCEPTS, answers_for, nucleus, planted
from tests.serving import NUCLEATE, Failed, ids_of

QUICK = {"rounds": 2, "runs": 2, "size": 10, "strategies": ["random"]}


@pytest.fixture(scope="module")
def material(api, corpus, documents):
    vectors = np.array(api.table(f"{corpus}/vectors")["vector"].to_list(), np.float32)
    _, features = fit_space(documents["text"], vectors.copy())
    rows = np.arange(len(documents))
    groups, nothing = near_copies(documents["text"], rows), rows[:0]
    return Material(features, vectors, rows >= 0, rows, groups, features[nothing], vectors[:0])


@pytest.mark.parametrize(
    ("strategy", "classifier"),
    [*((name, "ridge") for name in STRATEGIES), ("margin", "svm"), ("auto", "naive_bayes")],
)
def test_a_simulation_draws_the_batches_of_a_live_study(
    api, corpus, documents, material, strategy, classifier
):
    study = api.study(corpus, CONCEPTS, exclusive=True, seed=7, method={"classifier": classifier})
    api.label(study, nucleus(documents))
    truth = documents["truth"].to_numpy()[:, None] == np.array(CONCEPTS)
    replay = Replay(
        material, truth, (documents["year"] < 2003).to_numpy(), True, 7, CLASSIFIERS[classifier]()
    )
    replay.label(np.array([int(k[2:]) for k in nucleus(documents)]))
    for _ in range(3):
        where = {"year": {"max": 2002}}
        batch = api.post(f"{study}/batches", size=20, strategy=strategy, where=where)
        api.label(study, answers_for(documents, ids_of(batch)), batch_id=batch["id"])
        simulated = [documents["id"][pick.row] for pick in replay.round(strategy, 20)]
        assert sorted(simulated) == sorted(ids_of(batch))


def test_strategies_share_their_start_and_find_finds_more(api, corpus):
    request = {"label_column": "truth", "concepts": ["red", "Blue"], "rounds": 3, "runs": 3}
    result = api.post(f"{corpus}/simulations", strategies=["find", "random"], **request)
    find, random = result["items"][:4], result["items"][4:]
    assert [point["labels"] for point in find] == [30, 50, 70, 90]
    assert find[0] | {"strategy": "random"} == random[0]
    assert find[-1]["found"]["lower"] > random[-1]["found"]["upper"]
    assert b"<svg" in api.call("GET", f"/v1/simulations/{result['id']}/curves.svg").content


def test_labels_count_the_same_however_they_are_written_and_a_blank_is_unknown(api):
    table = planted(300, shares=(0.2, 0.2)).with_row_index()
    truth, is_known = pl.col("truth"), pl.col("index") >= 20
    spellings = {
        "comma": truth.replace({"Red": "Law, crime"}),
        "case": pl.when(pl.col("index") % 2 == 0).then(truth.str.to_uppercase()).otherwise(truth),
        "lists": truth.replace({"Red": '["Red", "x"]', "Blue": "x; Blue", "none": "[]"}),
        "Red": (truth == "Red").cast(int),
        "Blue": truth == "Blue",
        "ticked": pl.when(truth == "Red").then(1),
    }
    corpus = api.corpus(
        table.with_columns(**{k: pl.when(is_known).then(v) for k, v in spellings.items()})
    )
    expected = [len(table.filter(is_known, truth=name)) for name in CONCEPTS]
    for column, concepts in [
        ("comma", ["Law, crime", "Blue"]),
        ("case", CONCEPTS),
        ("lists", CONCEPTS),
        (None, CONCEPTS),
    ]:
        result = api.post(f"{corpus}/simulations", label_column=column, concepts=concepts, **QUICK)
        assert (result["documents"], list(result["positives"].values())) == (280, expected)
    found = api.post(f"{corpus}/simulations", label_column="comma", **QUICK)["positives"]
    assert list(found) == ["Blue", "Law, crime", "none"]
    with pytest.raises(Failed, match="a blank is not taken as a no"):
        api.post(f"{corpus}/simulations", label_column="ticked")
    with pytest.raises(Failed, match='no category "Green"'):
        api.post(f"{corpus}/simulations", label_column="case", concepts=["Green"])


def test_an_erring_coder_misses_the_share_and_makes_up_as_many():
    truth = np.arange(1000)[:, None] < 50
    answers = with_errors(truth, False, 0.1, np.random.default_rng(0))
    assert ((truth & ~answers).sum(), (answers & ~truth).sum()) == (5, 5)


def test_the_commands_embed_a_file_for_import_and_simulate_it(api, headlines, tmp_path):
    table = api.table(f"{headlines}/documents")
    table = table.with_columns(label=pl.col("text").str.contains("(?i)rent|hous|home"))
    table.write_csv(tmp_path / "news.csv", separator=";")

    def run(*arguments):
        return subprocess.run([NUCLEATE, *arguments], cwd=tmp_path, capture_output=True, text=True)

    assert "120 documents" in run("embed", "news.csv", "-o", "news.parquet").stdout
    imported = api.corpus(pl.read_parquet(tmp_path / "news.parquet"), encoder="all-MiniLM-L6-v2")
    ours, theirs = (
        np.array(api.table(f"{c}/vectors")["vector"].to_list()) for c in (imported, headlines)
    )
    assert np.vecdot(unit(ours), theirs).min() > 0.999
    assert "would overwrite" in run("simulate", "news.csv", "--table", "./news.csv").stderr
    assert "for --test-share:" in run("simulate", "news.csv", "--test-share", "2").stderr
    options = "--vector-column vector --examples 2 --rounds 2 --size 5 --table all.csv"
    assert "| auto" in run("simulate", "news.parquet", *options.split()).stdout
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert pl.read_csv(tmp_path / "all.csv")["labels"].to_list() == [4, 9, 14] * 2
