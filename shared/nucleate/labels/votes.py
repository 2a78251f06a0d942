"""From entries of the log to votes, and from votes to labels."""

from collections.abc import Iterable
from typing import Literal

import polars as pl

from nucleate.studies.requests import Answer
from nucleate.studies.study import Study

VOTES = ("yes", "no", "unsure")
VOTE_COLUMNS = (
    "number",
    "kind",
    "row",
    "concept",
    "answer",
    "coder",
    "second_look",
    "codebook_version",
)
answer, is_decision = pl.col("answer"), pl.col("kind") == "adjudication"


def votes(entries: pl.DataFrame, study: Study, keep: Literal["first", "last"]) -> pl.LazyFrame:
    """One answer for each row, concept and voter. All adjudications are of one voter.

    A coder's second look is another voter's.
    In an exclusive study a voter's yes is also their no for the other concepts that they saw.
    """
    voter, again = ["row", "voter"], pl.col("second_look")
    judge = pl.when(again).then(pl.col("coder") + "\nagain").otherwise("coder")
    given = (
        entries.lazy()
        .with_columns(voter=pl.when(is_decision).then(pl.lit("")).otherwise(judge))
        .unique([*voter, "concept"], keep=keep, maintain_order=True)
    )
    if not study.exclusive:
        return given
    concepts = {
        "other": range(len(study.concepts)),
        "added": [c.meanings[0] for c in study.concepts],
    }
    implied = (
        given.filter(answer == "yes")
        .unique(voter, keep=keep)
        .join(pl.LazyFrame(concepts), how="cross")
        .filter(pl.col("other") != pl.col("concept"), pl.col("added") <= pl.col("codebook_version"))
        .with_columns(concept="other", answer=pl.lit("no"))
        .drop("other", "added")
    )
    is_later_no = (answer == "no") & (pl.col("number") == pl.max("number").over(*voter, "concept"))
    both = pl.concat([given.with_columns(rank=0), implied.with_columns(rank=1)])
    return both.sort(is_later_no, "rank").unique([*voter, "concept"], keep="last").drop("rank")


def latest_votes(entries: pl.DataFrame, study: Study) -> pl.LazyFrame:
    """Each voter's latest. Answers under a later meaning of a concept replace those before it."""
    under = [
        (number, version, concept.meaning_at(version))
        for number, concept in enumerate(study.concepts)
        for version in range(concept.meanings[0], study.codebook_version + 1)
    ]
    meanings = pl.LazyFrame(under, ["concept", "codebook_version", "meaning"], orient="row")
    meaning = pl.col("meaning")
    newest = pl.when(answer != "skipped").then(meaning).max().over("row", "concept")
    latest = votes(entries, study, "last").join(meanings, on=["concept", "codebook_version"])
    return latest.filter(meaning == newest.fill_null(meaning))


def aggregate(counted: pl.LazyFrame) -> pl.DataFrame:
    """The label is the adjudication, or else the majority's. A tie is unsure; a skip is no vote."""
    yes, no, unsure = map(pl.col, VOTES)
    majority = (
        pl.when((yes > no) & (yes > unsure))
        .then(pl.lit("yes"))
        .when((no > yes) & (no > unsure))
        .then(pl.lit("no"))
        .when(yes + no + unsure > 0)
        .then(pl.lit("unsure"))
        .otherwise(pl.lit("skipped"))
    )
    return (
        counted.group_by("row", "concept")
        .agg(
            *(((answer == vote) & ~is_decision).sum().alias(vote) for vote in VOTES),
            pl.when(is_decision).then(answer).max().alias("answer"),
            pl.max("meaning"),
        )
        .with_columns(answer=answer.fill_null(majority), adjudicated=answer.is_not_null())
        .sort("row", "concept")
        .collect()
    )


def latest_answers(study: Study, given: Iterable[tuple[int, Answer]]) -> dict[str, Answer]:
    """What one voter's answers on one text come to, by the concepts' names."""
    answers: dict[str, Answer] = {}
    for concept, said in given:
        if study.exclusive and said == "yes":  # it takes the place of an earlier yes
            answers = {name: other for name, other in answers.items() if other != "yes"}
        answers[study.names[concept]] = said
    return answers
