"""The report of a study. Coders appear under pseudonyms, and no document's text appears."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any

import polars as pl

from nucleate.coding.reliability import Reliability
from nucleate.problems import counted
from nucleate.reports.blocks import Block, Chart, Grid, Heading, shown
from nucleate.reports.charts import rounds_chart, shares_chart
from nucleate.reports.diagnostics import BandShare, ConceptDiagnostics, Diagnostics, Round
from nucleate.reports.facts import Facts, versions
from nucleate.reports.findings import findings
from nucleate.reports.methods_text import methods_text, references
from nucleate.searching.searches import SearchRecord
from nucleate.studies.study import Concept
from nucleate.validation.results import (
    ConceptEstimates,
    GroupEstimate,
    MachineEstimates,
    estimates,
    group_estimates,
)
from nucleate.validation.returns import Returns


def report(facts: Facts, diagnostics: Diagnostics) -> Iterator[Block]:
    yield from (Heading(2, "Methods"), methods := methods_text(facts))
    for returns, agreement in reversed(
        list(zip(facts.validations, facts.agreement[1:], strict=True))
    ):
        yield from _validation(returns)
        own = (one for one in facts.analysed if one.kept.validation_id == returns.record.id)
        yield from findings([(one.kept, one.result) for one in own])
        yield from _agreement(facts, agreement, "Agreement in this validation", 3)
    yield from _flow(facts)
    yield from _agreement(facts, facts.agreement[0], "Coders and agreement in training", 2)
    yield Heading(2, "Training")
    for concept in diagnostics.items:
        yield from _training(concept, with_advice=facts.main is None)
    yield from _codebook(facts)
    encoder = [("encoder's revision", facts.corpus.revision)] if facts.corpus.revision else []
    yield Heading(2, "Versions")
    parts = [*versions().items(), *encoder, ("seed", facts.study.seed)]
    yield Grid([{"Part": part, "Version": version} for part, version in parts])
    if cited := references(methods):
        yield Heading(2, "References")
        yield from cited


def _validation(returns: Returns) -> Iterator[Block]:
    record, found = returns.record, estimates(returns)
    yield Heading(2, f"Validation {record.number}, drawn {record.created_at:%Y-%m-%d}")
    if not found.items:
        return
    yield (
        f"Estimates with 95% intervals, from a sample of {len(returns.sample):,}. Prevalence is of "
        f"{found.items[0].prevalence.denominator}. Accuracy is of the {returns.unit}s that had no "
        f"training label at the freeze. The concepts mean what they did in version "
        f"{record.meanings_version} of the codebook."
    )
    yield Grid([_estimates_row(concept) for concept in found.items])
    yield Grid([_answers_row(concept, len(returns.sample)) for concept in found.items])
    yield from found.notes
    for about in record.machines:
        theirs = [one for one in found.machines if one.machine_id == about["id"]]
        yield from _machine(about, theirs, [returns.study.names[k] for k in about["used_for"]])
    if record.request.get("by"):
        groups = group_estimates(returns)
        for concept, items in groupby(groups.items, lambda item: item.concept):
            own, title = list(items), f"{concept} by {record.request.get('period') or groups.by}"
            names, shares = [g.group for g in own], [g.prevalence for g in own]
            yield Heading(3, title)
            yield Chart(title, partial(shares_chart, names, shares, "Prevalence", groups.by))
            yield Grid([_group_row(group, groups.reference) for group in own])


def _machine(
    about: dict[str, Any], found: list[MachineEstimates], used: list[str]
) -> Iterator[Block]:
    yield Heading(3, f"The machine {about['name']}")
    yield (
        f"Its answers are model-labelled, and served only as predictions. It read "
        f"{about['share_read']:.1%} of the texts. Accuracy is of those without a training label."
    )
    rows = [
        {"Concept": one.concept, "Used": "yes" if one.concept in used else "no"}
        | {name.title(): shown(getattr(one, name)) for name in ("precision", "recall", "f1")}
        | {"Not read": f"{one.unread:,}"}
        for one in found
    ]
    if rows:
        yield Grid(rows)
    for setup in about["setups"]:
        settings = ", ".join(f"{name}: {value}" for name, value in setup["settings"].items())
        yield (
            f"From {setup['first']} to {setup['last']}: model {setup['model'] or 'not stated'} "
            f"({settings}), under version {setup['codebook_version']} of the codebook. The prompt:"
        )
        yield from filter(None, (setup["prompt"] or "Not stated.").split("\n"))


def _estimates_row(c: ConceptEstimates) -> dict[str, object]:
    accuracy = {"Precision": c.precision, "Recall": c.recall, "F1": c.f1}
    accuracy["F1 without copies of training texts"] = c.without_copies.f1
    cells = {name: shown(interval) for name, interval in accuracy.items()}
    return {"Concept": c.concept, "Prevalence": shown(c.prevalence, ".2%"), **cells}


def _answers_row(c: ConceptEstimates, size: int) -> dict[str, object]:
    kinds = "Yes", "No", "Unsure", "Skipped", "Not returned"
    counts = dict(zip(kinds, vars(c.answers).values(), strict=False))
    coded = size - sum(counts.values())
    return {"Concept": c.concept, **counts, "Known from training": coded, "Basis": c.judgement}


def _group_row(g: GroupEstimate, reference: str) -> dict[str, object]:
    return {"Group": g.group, "Size": g.documents, "Sampled": g.sampled} | {
        "Prevalence": shown(g.prevalence, ".2%"),
        f"Difference from {reference}": shown(g.difference, "+.2%") if g.difference else "",
    }


def _flow(facts: Facts) -> Iterator[Block]:
    corpus, labelled = facts.corpus, facts.labels
    decided = labelled.filter(pl.col("answer").is_in(["yes", "no"]))["row"].n_unique()
    steps = {
        "Imported": corpus.documents,
        "Empty, and left out": corpus.empty,
        "Exact copies of another, and kept": corpus.documents
        - corpus.empty
        - len(set(facts.documents.originals[facts.documents.has_text])),
        "Labelled yes or no for training, for a concept or more": decided,
        "Read, but only unsure or skipped": labelled["row"].n_unique() - decided,
        **{f"Sampled in validation {v.record.number}": v.record.size for v in facts.validations},
        "Left to the model: not coded, and no copy of a training text": facts.left_to_model,
    }
    yield Heading(2, "Flow of documents")
    yield Grid([{"Step": step, f"{corpus.unit.title()}s": f"{n:,}"} for step, n in steps.items()])
    if facts.searches:
        yield Grid([_search_row(search) for search in facts.searches])


def _search_row(s: SearchRecord) -> dict[str, object]:
    ways = "keywords", "meaning", "like", "concept", "where"
    asked = "; ".join(f"{way}: {s.request[way]}" for way in ways if way in s.request)
    return {"Search": asked, "Read": s.read, "Examples found": s.found}


def _agreement(facts: Facts, measured: Reliability, title: str, level: int) -> Iterator[Block]:
    yield Heading(level, title)
    if not any(concept.documents for concept in measured.items):
        yield "No text was coded by two coders, so agreement is unknown."
        return
    yield measured.sample
    rows, pseudonyms = [], facts.pseudonyms
    for c in measured.items:
        rows.append([c.concept, "all", c.documents, shown(c.alpha), shown(c.on_positives), ""])
        for one in sorted(c.coders, key=lambda one: pseudonyms[one.coder]):
            rate = "" if one.positive_rate is None else f"{one.positive_rate:.0%}"
            cells = shown(one.alpha), shown(one.on_positives), rate
            rows.append(["", pseudonyms[one.coder], one.shared, *cells])
    columns = "Concept", "Coder", "Shared texts", "Krippendorff's alpha", "On positives", "Says yes"
    yield Grid([dict(zip(columns, row, strict=True)) for row in rows])


def _training(concept: ConceptDiagnostics, with_advice: bool) -> Iterator[Block]:
    yield Heading(3, concept.concept)
    if with_advice:
        yield " ".join([f"Advice: {concept.advice.verdict}.", *concept.advice.reasons])
    if len(concept.rounds) > 1:
        title = "Positives found and centroid movement by round"
        yield Chart(title, partial(rounds_chart, concept.rounds))
        yield Grid([_round_row(one) for one in concept.rounds])
    for batch, bands in groupby(concept.bands, lambda band: band.batch):
        own = {f"{band.lower:.2f} to {band.upper:.2f}": band for band in bands}
        axes = "Coded relevant", "Similarity to the centroid"
        draw = partial(shares_chart, list(own), [band.share for band in own.values()], *axes)
        yield Chart(f"Share coded relevant by band in batch {batch}", draw)
        yield Grid([{f"Band in batch {batch}": name} | _band_row(b) for name, b in own.items()])
    if concept.reading:
        yield concept.reading.words


def _round_row(r: Round) -> dict[str, object]:
    counts = {"Texts labelled": r.labels, "Positives": r.positives}
    moved = "" if r.movement is None else f"{r.movement:.4f}"
    return {"After batch": r.batch or "none", **counts, "Centroid movement": moved}


def _band_row(band: BandShare) -> dict[str, object]:
    return {"Coded": band.coded, "Relevant": band.relevant, "Share": shown(band.share, ".0%")}


def _codebook(facts: Facts) -> Iterator[Block]:
    yield Heading(2, f"Codebook ({counted(len(facts.codebooks), 'version')})")
    rows, earlier = [], list[Concept]()
    for book in facts.codebooks:
        for c in (c for c in book.concepts if c not in earlier):
            definition = "Retired." if c.retired else c.definition
            rows.append({"Version": book.version, "Concept": c.name, "Definition": definition})
        earlier = book.concepts
    yield Grid(rows)
