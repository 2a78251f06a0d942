"""Tell which answers of a label file are on documents, and which on texts from outside."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import Connection

from nucleate.files.documents import FINGERPRINT, fingerprints
from nucleate.files.table import MAX_CHARACTERS
from nucleate.labels.examples import PastedExample, all_examples
from nucleate.problems import Refused, counted, quoted
from nucleate.store.corpora import get_corpus
from nucleate.store.documents import Documents
from nucleate.store.layers import positions_in
from nucleate.studies.requests import MAX_ITEMS
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Sorted:
    """The answers `inside` have a document's id, and those `outside` a text."""

    inside: pl.DataFrame
    outside: pl.DataFrame
    notes: list[str]


def sort_out(answers: pl.DataFrame, documents: Documents) -> Sorted:
    """A text that the corpus has is never an example, which could train on a validated text."""
    given = pl.col("text").replace("", None)
    answers = answers.with_columns(
        given.fill_null(given.drop_nulls().first().over("id")).fill_null("")
    )
    theirs, own = documents.column(FINGERPRINT).cast(pl.UInt64), fingerprints(answers["text"])
    by_id, has_text = positions_in(documents.ids, answers["id"]), answers["text"] != ""
    for id_ in answers["id"].filter(has_text & (theirs.gather(by_id) != own)).head(1):
        raise Refused(
            f"The file's text for {quoted(id_)} is not that of the corpus's document with that id.",
            "If the ids are of another collection, remove their column: texts are then matched by "
            "their words.",
        )
    for id_ in answers["id"].filter(by_id.is_null() & ~has_text).head(1):
        raise Refused(
            f"The corpus has no document {quoted(id_)}, and the file has no text for it.",
            "Add the text, or correct the id.",
        )
    firsts = (theirs.is_first_distinct() & theirs.is_in(own.implode())).arg_true()
    rows = by_id.fill_null(firsts.gather(positions_in(theirs.gather(firsts), own)))
    notes, is_inside = [], rows.is_not_null()
    if found := rows.filter(by_id.is_null()).drop_nulls().n_unique():
        notes.append(f"Found in the corpus by their words: {counted(found, 'text')}.")
    inside = answers.with_columns(documents.ids.gather(rows)).filter(is_inside)
    outside = answers.filter(~is_inside).with_columns(id="text")
    return Sorted(_distinct(inside), _distinct(outside), notes)


def _distinct(answers: pl.DataFrame) -> pl.DataFrame:
    """Rows with different ids may turn out to be one text."""
    differing = answers.filter(pl.n_unique("answer").over("id", "coder", "concept") > 1)
    for text in differing["text"].sort(descending=True).head(1):
        raise Refused(
            f"The text {quoted(text)} is in several rows, with different answers.",
            "Keep one. If they are of different coders, name their column with coder_column.",
        )
    return answers.unique(["id", "coder", "concept"], maintain_order=True)


def examples_for(
    tx: Connection, study: Study, texts: pl.Series, source: str | None
) -> tuple[dict[str, PastedExample], list[PastedExample]]:
    """The example of each text, and those of them that the study does not have yet."""
    if texts.is_empty():
        return {}, []
    if (corpus := get_corpus(tx, study.corpus_id)).documents:
        corpus.encoding()
    texts = texts.unique(maintain_order=True)
    if len(texts) > MAX_ITEMS:
        raise Refused(
            f"The file has {len(texts):,} texts from outside the corpus, and {MAX_ITEMS:,} is the "
            "most.",
            "Import a sample of them, or append them to the corpus first.",
        )
    for text in texts.filter(texts.str.len_chars() > MAX_CHARACTERS).head(1):
        raise Refused(f"{quoted(text)} has more than {MAX_CHARACTERS:,} characters.", "Split it.")
    known = {one.text: one for one in all_examples(tx, study)}
    unknown = [text for text in texts if text not in known]
    new = [PastedExample(k, text, source) for k, text in enumerate(unknown, len(known) + 1)]
    known |= {one.text: one for one in new}
    return {text: known[text] for text in texts}, new
