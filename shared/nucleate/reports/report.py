"""The report of a study. Coders appear under pseudonyms, and no document's text appears."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

import polars as pl

from nucleate.methods.intervals import Interval
from nucleate.reports.blocks import Block, Chart, Grid, Heading
from nucleate.reports.charts import rounds_chart, shares_chart
from nucleate.reports.diagnostics import ConceptDiagnostics, Diagnostics
from nucleate.reports.facts import Facts, versions
from nucleate.reports.methods_text import CITATIONS, counted, methods_text
from nucleate.studies.reliability import Reliability
from nucleate.validation.results import estimates, group_estimates
from nucleate.validation.returns import Returns


def report(facts: Facts, diagnostics: Diagnostics) -> Iterator[Block]:
    yield from (Heading(2, "Methods"), methods_text(facts))
    for returns, agreement in reversed(
        list(zip(facts.validations, facts.agreement[1:], strict=True))
    ):
        yield from _validation(returns)
        yield from _agreement(facts, agreement, "Agreement in this validation", 3)
    yield from _flow(facts)
    yield from _agreement(facts, facts.agreement[0], "Coders and agreement in training", 2)
    yield Heading(2, "Training")
    for concept in diagnostics.items:
        yield from _training(concept)
    yield from _codebook(facts)
    encoder = [("encoder's revision", facts.corpus.revision)] if facts.corpus.revision else []
    yield Heading(2, "Versions")
    yield Grid(["Part", "Version"], [*versions().items(), *encoder, ("seed", facts.study.seed)])
    yield Heading(2, "References")
    yield from CITATIONS


def _shown(interval: Interval | None, form: str = ".2f") -> str:
    if interval is None:
        return "not measured"
    estimate = "unknown" if interval.estimate is None else format(interval.estimate, form)
    return f"{estimate} ({interval.lower:{form}} to {interval.upper:{form}})"


def _validation(returns: Returns) -> Iterator[Block]:
    record, found = returns.record, estimates(returns)
    yield Heading(2, f"Validation {record.number}, drawn {record.created_at:%Y-%m-%d}")
    if not found.items:
        return
    yield (
        f"Estimates with 95% intervals, from a sample of {record.size:,}. Prevalence is of "
        f"{found.items[0].prevalence.denominator}. Accuracy is of the {returns.unit}s that had no "
        f"training label at the freeze. The concepts mean what they did in version "
        f"{record.meanings_version} of the codebook."
    )
    yield Grid(
        [
            "Concept",
            "Prevalence",
            "Precision",
            "Recall",
            "F1",
            "F1 without copies of training texts",
        ],
        [
            [
                c.concept,
                _shown(c.prevalence, ".2%"),
                *map(_shown, [c.precision, c.recall, c.f1, c.without_copies.f1]),
            ]
            for c in found.items
        ],
    )
    yield Grid(
        ["Concept", "Yes", "No", "Unsure", "Skipped", "Not returned", "Coded in training", "Basis"],
        [
            [
                c.concept,
                *(counts := list(vars(c.answers).values())[:5]),
                record.size - sum(counts),
                c.judgement,
            ]
            for c in found.items
        ],
    )
    yield from found.notes
    if record.request.get("by"):
        groups = group_estimates(returns)
        for concept, items in groupby(groups.items, lambda item: item.concept):
            own, title = list(items), f"{concept} by {record.request.get('period') or groups.by}"
            names, shares = [g.group for g in own], [g.prevalence for g in own]
            yield Heading(3, title)
            yield Chart(title, partial(shares_chart, names, shares, "Prevalence", groups.by))
            yield Grid(
                ["Group", "Size", "Sampled", "Prevalence", f"Difference from {groups.reference}"],
                [
                    [
                        g.group,
                        g.documents,
                        g.sampled,
                        _shown(g.prevalence, ".2%"),
                        _shown(g.difference, "+.2%") if g.difference else "",
                    ]
                    for g in own
                ],
            )


def _flow(facts: Facts) -> Iterator[Block]:
    corpus, labelled = facts.corpus, facts.labels.filter(pl.col("row") >= 0)
    decided = labelled.filter(pl.col("answer").is_in(["yes", "no"]))["row"].n_unique()
    steps = {
        "Imported": corpus.documents,
        "Empty, and left out": corpus.empty,
        "Exact copies of another, and kept": corpus.documents
        - corpus.empty
        - len(set(facts.documents.originals[facts.documents.has_text])),
        "Labelled yes or no for training, for a concept or more": decided,
        "Read, but only unsure or skipped": labelled["row"].n_unique() - decided,
        "Left to the model": corpus.documents - corpus.empty - decided,
        **{f"Sampled in validation {v.record.number}": v.record.size for v in facts.validations},
    }
    yield Heading(2, "Flow of documents")
    yield Grid(
        ["Step", f"{corpus.unit.capitalize()}s"], [(step, f"{n:,}") for step, n in steps.items()]
    )
    if facts.searches:
        yield Grid(
            ["Search", "Read", "Examples found"],
            [
                [
                    "; ".join(
                        f"{way}: {s.request[way]}"
                        for way in ("keywords", "meaning", "like", "concept", "where")
                        if way in s.request
                    ),
                    s.read,
                    s.found,
                ]
                for s in facts.searches
            ],
        )


def _agreement(facts: Facts, measured: Reliability, title: str, level: int) -> Iterator[Block]:
    yield Heading(level, title)
    if not any(concept.documents for concept in measured.items):
        yield "No text was coded by two coders, so agreement is unknown."
        return
    yield measured.sample
    rows, pseudonyms = [], facts.pseudonyms
    for c in measured.items:
        rows.append([c.concept, "all", c.documents, _shown(c.alpha), _shown(c.on_positives), ""])
        for one in sorted(c.coders, key=lambda one: pseudonyms[one.coder]):
            rate = "" if one.positive_rate is None else f"{one.positive_rate:.0%}"
            rows.append(
                [
                    "",
                    pseudonyms[one.coder],
                    one.shared,
                    _shown(one.alpha),
                    _shown(one.on_positives),
                    rate,
                ]
            )
    yield Grid(
        ["Concept", "Coder", "Shared texts", "Krippendorff's alpha", "On positives", "Says yes"],
        rows,
    )


def _training(concept: ConceptDiagnostics) -> Iterator[Block]:
    yield Heading(3, concept.concept)
    yield " ".join([f"Advice: {concept.advice.verdict}.", *concept.advice.reasons])
    if len(concept.rounds) > 1:
        yield Chart(
            "Positives found and centroid movement by round", partial(rounds_chart, concept.rounds)
        )
        yield Grid(
            ["After batch", "Texts labelled", "Positives", "Centroid movement"],
            [
                [
                    r.batch or "none",
                    r.labels,
                    r.positives,
                    "" if r.movement is None else f"{r.movement:.4f}",
                ]
                for r in concept.rounds
            ],
        )
    for batch, bands in groupby(concept.bands, lambda band: band.batch):
        own, title = list(bands), f"Share coded relevant by band in batch {batch}"
        names = [f"{band.lower:.2f} to {band.upper:.2f}" for band in own]
        yield Chart(
            title,
            partial(
                shares_chart,
                names,
                [b.share for b in own],
                "Coded relevant",
                "Similarity to the centroid",
            ),
        )
        yield Grid(
            [f"Band in batch {batch}", "Coded", "Relevant", "Share"],
            [
                [name, b.coded, b.relevant, _shown(b.share, ".0%")]
                for name, b in zip(names, own, strict=True)
            ],
        )
    if concept.reading:
        yield concept.reading.words


def _codebook(facts: Facts) -> Iterator[Block]:
    yield Heading(2, f"Codebook ({counted(len(facts.codebooks), 'version')})")
    rows, earlier = [], []
    for book in facts.codebooks:
        rows += [
            [book.version, c.name, "Retired." if c.retired else c.definition]
            for c in book.concepts
            if c not in earlier
        ]
        earlier = book.concepts
    yield Grid(["Version", "Concept", "Definition"], rows)
