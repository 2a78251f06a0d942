import numpy as np
import polars as pl

from nucleate.methods.copies import near_copies
from tests.planted import planted
from tests.serving import ids_of

STORY = " ".join(f"word{k}" for k in range(200))
TEXTS = [
    "The council votes on rents today",
    "RT @someone: the council votes on rents today https://t.co/abc",
    "The council votes on schools today",
    STORY,
    f"LONDON (Wire) - {STORY.replace('word90 ', '')} Reporting by the desk.",
    STORY[: len(STORY) // 3],
    "Yes",
    "yes",
    "No",
]


def test_retweets_and_reprints_are_grouped_and_training_draws_one_of_each(api):
    corpus = api.corpus(planted(9).with_columns(text=pl.Series(TEXTS), id=pl.int_range(9)))
    batch = api.post(f"{api.study(corpus, ['x'])}/batches", size=9)
    assert sorted(ids_of(batch)) == ["0", "2", "3", "5", "6", "8"]
    copies = api.table(f"{corpus}/copies")
    assert ("".join(copies["group"]), copies["size"].to_list()) == (
        "002335668",
        [2, 2, 1, 2, 2, 1, 2, 2, 1],
    )


def test_lightly_edited_texts_are_found_and_unrelated_ones_never():
    rng = np.random.default_rng(0)
    words = rng.integers(5000, size=(300, 120))
    edited = np.where(rng.random(words.shape) < 0.015, -1, words)
    texts = pl.Series([" ".join(f"w{w}" for w in text) for text in np.vstack([words, edited])])
    groups = near_copies(texts, np.arange(600))
    assert (groups[:300] == np.arange(300)).all()
    assert (groups[300:] == np.arange(300)).mean() > 0.95
