import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nucleate.searching.keywords import marks_in, matching

PIECES = [
    "oil",
    "Oil",
    "boil",
    "oily",
    "gas",
    "é",
    "😀",
    "石油",
    " ",
    " ",
    "\n",
    ".",
    "\x02",
    "\x03",
]


def marked(text, query):
    return [text[mark.start : mark.end] for mark in marks_in(pl.Series([text]), query)[0]]


@pytest.mark.parametrize(
    ("text", "query", "words"),
    [
        ("😀 Oil oil boil OIL", "oil", ["Oil", "oil", "OIL"]),
        ("Immigrants and immigration", "immigra*", ["Immigrants", "immigration"]),
        ("An oil spill, and oil", '"oil spill"', ["oil spill"]),
        ("Oil at a price", "oil -gas", ["Oil"]),
        ("Die Straße", "strasse", ["Straße"]),
        ("中国GDP增长了", "GDP、增长", ["GDP", "增长"]),
        ("Oil", None, []),
    ],
)
def test_the_words_that_were_looked_for_are_marked(text, query, words):
    assert marked(text, query) == words


@given(
    st.lists(st.sampled_from(PIECES)).map("".join),
    st.sampled_from(["oil", "oil*", "oil, gas, 石油"]),
)
def test_a_text_has_marks_if_it_matches_and_they_are_in_order(text, query):
    [marks] = marks_in(texts := pl.Series([text]), query)
    assert bool(marks) == matching(texts, query)[0]
    ends = [end for mark in marks for end in (mark.start, mark.end)]
    assert ends == sorted(ends)
    assert all(word.lower().startswith(("oil", "gas", "石油")) for word in marked(text, query))
