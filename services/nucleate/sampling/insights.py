"""What a model has learnt: its words, the reasons for a prediction, and a concept's themes."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import polars as pl

from nucleate.classifiers.interface import by_words
from nucleate.files.units import sentences
from nucleate.methods.arrays import Rows
from nucleate.methods.model import LinearModel
from nucleate.methods.themes import telling_terms, themes
from nucleate.methods.word_weights import heaviest, term_weights
from nucleate.methods.words import whole_word
from nucleate.models.insights import (
    Explanation,
    ExplanationQuery,
    NearExample,
    Theme,
    Themes,
    ThemesQuery,
    Word,
    Words,
    WordsQuery,
)
from nucleate.models.packing import needs_space, reads_of
from nucleate.problems import Conflict, Refused, quoted
from nucleate.snapshots.model import ModelSnapshot
from nucleate.studies.items import Item, items_of, one_of_each_text

SPELLING_TEXTS, MAX_SENTENCES = 50, 300
THEME_WORDS, TYPICAL = 8, 3
LABELS: tuple[tuple[Literal["yes", "no"], int], ...] = (("yes", 1), ("no", 0))


def weigh_words(model: ModelSnapshot, query: WordsQuery) -> Words:
    concept, scored = model.learnt_concept(query.concept), model.scored
    if (linear := _with_words(model)) is None:
        raise Conflict(
            f"The classifier {quoted(scored.classifier.name)} has no weights for words.",
            "Ask for the concept's themes, or choose the classifier `ridge` or `naive_bayes`.",
        )
    feature_set = model.need_features()
    space, words = feature_set.space, feature_set.features.words
    weights = term_weights(linear, concept, space, words)
    terms = heaviest(weights, np.bincount(words.indices, minlength=len(weights)), query.size)
    uses, items = words[:, terms].tocsc(), []
    for k, rows in zip(terms.tolist(), np.split(uses.indices, uses.indptr[1:-1]), strict=False):
        # "elect" is "election" in the texts where it speaks for politics, not "electric".
        rows = rows[np.argsort(-np.sign(weights[k]) * scored.logits[rows, concept], kind="stable")]
        term = space.vocabulary.terms[k]
        items.append(Word(_spelt(model, term, rows), term, float(weights[k]), len(rows)))
    return Words(scored.id, model.study.names[concept], items)


def explain(model: ModelSnapshot, query: ExplanationQuery, row: int) -> Explanation:
    concept, scored = model.learnt_concept(query.concept), model.scored
    if row >= len(scored.logits):
        raise Conflict(
            f"The document {quoted(query.document_id)} came after this model was fitted.",
            "Ask the study's present model, once the import has ended.",
        )
    if not (text := model.source.documents.texts[row]):
        raise Refused(
            f"The document {quoted(query.document_id)} has no text, and so no prediction.",
            "Choose another.",
        )
    examples = list(_nearest(model, row, concept, query.size))
    sentence, notes = _telling_sentence(model, text, concept)
    probabilities, predicted = scored.model.predict(scored.logits[[row]], model.study.exclusive)
    said = float(probabilities[0, concept]), bool(predicted[0, concept])
    about = scored.id, model.study.names[concept], query.document_id
    return Explanation(*about, *said, sentence, examples, notes)


def find_themes(model: ModelSnapshot, query: ThemesQuery) -> Themes:
    """Copies are clustered once, and counted each."""
    concept, scored = model.learnt_concept(query.concept), model.scored
    feature_set, documents = model.need_features(), model.source.documents
    count, vocabulary = len(scored.logits), feature_set.space.vocabulary
    predicted = scored.model.predict(scored.logits, model.study.exclusive)[1][:, concept]
    predicted, originals = predicted & documents.has_text[:count], documents.originals[:count]
    rows = np.flatnonzero(one_of_each_text(predicted, originals))
    copies = np.bincount(originals[predicted], minlength=count)[originals[rows]]
    features, rng = feature_set.features[rows], np.random.default_rng(model.study.seed)
    clusters = themes(features.dense, query.size, rng) if len(rows) else []
    items = []
    for number, own in enumerate(sorted(clusters, key=lambda own: -copies[own].sum()), 1):
        uses = features.words[own]
        words = [
            _spelt(model, vocabulary.terms[k], rows[own[uses[:, [k]].nonzero()[0]]])
            for k in telling_terms(uses, features.words, vocabulary.rarity, THEME_WORDS).tolist()
        ]
        typical = [Item(**one) for one in items_of(documents, rows[own[:TYPICAL]])]
        items.append(Theme(number, int(copies[own].sum()), words, typical))
    return Themes(scored.id, model.study.names[concept], int(predicted.sum()), items)


def _with_words(model: ModelSnapshot) -> LinearModel | None:
    fitted = model.scored.model
    return fitted if isinstance(fitted, LinearModel) and needs_space(model.scored) else None


def _spelt(model: ModelSnapshot, term: str, rows: Rows) -> str:
    return whole_word(term, model.source.documents.texts.gather(rows[:SPELLING_TEXTS]))


def _nearest(model: ModelSnapshot, row: int, concept: int, size: int) -> Iterator[NearExample]:
    """Of each label. A labelled document is its own nearest, which is then the main reason."""
    training, documents, features = model.training, model.source.documents, model.need_features()
    pasted = model.source.need_texts(features, [one.text for one in training.examples]).features
    dense = features.features.dense
    similarities = np.concatenate([pasted.dense @ dense[row], dense[training.rows] @ dense[row]])
    order = np.argsort(-similarities, kind="stable")
    for label, target in LABELS:
        for k in order[training.targets[order, concept] == target][:size].tolist():
            if k < len(pasted):
                id_, text = None, training.examples[k].text
            else:
                own = int(training.rows[k - len(pasted)])
                id_, text = documents.ids[own], documents.texts[own]
            yield NearExample(id_, text, label, min(1, float(similarities[k])))


def _telling_sentence(
    model: ModelSnapshot, text: str, concept: int
) -> tuple[str | None, list[str]]:
    pieces, notes = list(dict.fromkeys(sentences(text))) or [text], []
    if len(pieces) == 1:
        return pieces[0], []
    if len(pieces) > MAX_SENTENCES:
        pieces = pieces[:MAX_SENTENCES]
        notes.append(f"Only the first {MAX_SENTENCES} sentences were compared.")
    if reads_of(model.scored) == "text":
        return None, ["A tuned model does not pick a sentence. Classify them as new texts."]
    if model.source.corpus.encoder:
        logits = model.need_logits(pieces)
    elif linear := _with_words(model):
        vocabulary = model.need_features().space.vocabulary
        logits = by_words(linear, vocabulary.transform(pl.Series(pieces)))
        notes.append("The corpus has no encoder, so the sentences were compared by words alone.")
    else:
        return None, ["The corpus has no encoder, so this model cannot read a single sentence."]
    return pieces[int(logits[:, concept].argmax())], notes
