"""A methods paragraph, written from the records. It says only what happened."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import polars as pl

from nucleate.classifiers.ridge import Ridge
from nucleate.coding.second_coding import share_at_random
from nucleate.encoders.choice import OPENING
from nucleate.methods.strategies import STRATEGIES
from nucleate.problems import counted
from nucleate.reports.facts import Facts, versions
from nucleate.validation.returns import Returned, Returns

POOLINGS = {
    "windows": "averaging over windows that cover each text",
    "sentences": "averaging over the sentences of each text",
    "truncate": "reading the beginning of each text",
}
PICKED = {name: strategy.description for name, strategy in STRATEGIES.items()} | {
    "review": "as likely mistakes to review",
    "recode": "for recoding after a change of the codebook",
}

REFERENCES = {
    "Cohn et al.": "Cohn, Ghahramani and Jordan (1996). Active Learning with Statistical Models. "
    "Journal of Artificial Intelligence Research 4, 129–145.",
    "Horvitz and Thompson": "Horvitz and Thompson (1952). A Generalization of Sampling Without "
    "Replacement from a Finite Universe. JASA 47, 663–685.",
    "Markus et al.": "Markus, Mor-Lan, Sheafer and Shenhav. Leveraging Researcher Domain Expertise "
    "to Annotate Concepts within Imbalanced Data.",
    "Rubin 1981": "Rubin (1981). The Bayesian Bootstrap. doi:10.1214/aos/1176345338.",
    "Särndal et al.": "Särndal, Swensson and Wretman (1992). Model Assisted Survey Sampling. "
    "Springer.",
    "Weeber et al.": "Weeber, Hamborg, Donnay and Gipp (2021). Assisted Text Annotation Using "
    "Active Learning to Achieve High Quality with Little Effort. JCDL.",
}


def references(text: str) -> list[str]:
    return [whole for short, whole in REFERENCES.items() if short in text]


def methods_text(facts: Facts) -> str:
    return " ".join([*_training(facts), *_coding(facts), *_validation(facts)])


def _training(facts: Facts) -> Iterator[str]:
    study, corpus = facts.study, facts.corpus
    kind = "mutually exclusive concept" if study.exclusive and len(study.active) > 1 else "concept"
    yield (
        f"We classified {counted(corpus.documents - corpus.empty, corpus.unit)} for "
        f"{counted(len(study.active), kind)} ({', '.join(study.names[k] for k in study.active)}) "
        f"with Nucleate {versions()['nucleate']}."
    )
    if corpus.encoder:
        yield (
            f"Texts were embedded with {corpus.encoder} in {corpus.precision} precision, "
            f"{POOLINGS[corpus.pooling]}."
        )
    else:
        yield "Their vectors were computed elsewhere."
    if facts.stronger and corpus.stronger and facts.classifier.name == Ridge.name:
        yield (
            f"The first {OPENING:,} characters of {counted(facts.stronger, corpus.unit)} were also "
            f"embedded with {corpus.stronger.encoder}."
        )
    origins = facts.counting.filter(kind="answer")
    if read := origins.filter(origin="search")["row"].n_unique():
        searches = counted(sum(one.read > 0 for one in facts.searches), "search")
        yield f"To find examples we read {counted(read, corpus.unit)} from {searches}."
    if sent := origins.filter(origin="expert")["row"].n_unique():
        yield f"Labels for {counted(sent, corpus.unit)} were added outside searches and batches."
    if pasted := facts.examples["example"].n_unique():
        yield f"We added {counted(pasted, 'example')} from outside the corpus."
    if imported := origins.filter(origin="import")["row"].n_unique():
        yield f"Labels for {counted(imported, corpus.unit)} were imported from earlier work."
    coded, rounds = Counter[str](), Counter[str]()
    for batch in facts.batches:
        if batch.answered and not batch.validation_id:
            coded[batch.strategy] += batch.answered
            rounds[batch.strategy] += 1
    for strategy, number in coded.items():
        drawn = f"{counted(rounds[strategy], 'batch')} drawn {PICKED[strategy]}"
        yield f"We coded {counted(number, corpus.unit)} in {drawn}."
    if facts.earlier_encoders:
        yield f"Some of these batches were drawn with {', '.join(facts.earlier_encoders)}."
    yield f"The classifier was {facts.classifier.describe(facts.trained_on)}."
    if facts.recall_weight != 1:
        yield f"The odds that it needed for a yes were divided by {facts.recall_weight:g}."


def _coding(facts: Facts) -> Iterator[str]:
    coders = facts.counting.filter(pl.col("origin") != "import", kind="answer")["coder"].n_unique()
    if coders:
        yield f"{counted(coders, 'coder')} gave the answers."
    alphas = [
        c.alpha.estimate
        for c in facts.agreement[0].items
        if c.alpha and c.alpha.estimate is not None
    ]
    if alphas:
        span = " to ".join(dict.fromkeys(f"{alpha:.2f}" for alpha in (min(alphas), max(alphas))))
        yield f"On training texts coded more than once, Krippendorff's alpha was {span}."
    if decided := facts.labels.filter("adjudicated")["row"].n_unique():
        yield f"{counted(decided, 'training text')} went to adjudication."
    if facts.excluded:
        yield f"Answers of {counted(len(facts.excluded), 'coder')} were excluded."
    if len(facts.codebooks) > 1:
        yield f"The codebook had {len(facts.codebooks)} versions."


def _validation(facts: Facts) -> Iterator[str]:
    if (main := facts.main) is None:
        yield "The classifier has not been validated, so neither accuracy nor prevalence is known."
        if facts.validations:
            yield "A sample was drawn, but not coded."
        return
    record, request = main.record, main.record.request
    design = "a simple random sample"
    if request["design"] != "simple":
        by = request.get("period") or request.get("by")
        design = f"a probability sample, stratified by {f'{by} and ' if by else ''}score,"
    yield (
        f"For validation we froze the classifier and drew {design} of "
        f"{counted(len(main.sample), main.unit)}; its labels never trained the classifier."
    )
    if main.frozen.parents is not None:
        yield f"Each {facts.corpus.unit} of these was coded, and one yes made the document a yes."
    if {"where", "imports"} & request.keys():
        yield f"It covers {counted(int(main.counted.sum()), main.unit)} of the corpus."
    if "model_of" in request:
        yield "The classifier was that of an earlier validation."
    if top_ups := len(record.batch_ids) - 1:
        yield f"That includes {counted(top_ups, 'top-up')}, planned without regard to the answers."
    returned = [main.returned(k) for k in main.concepts]
    if trained := max(one.from_training for one in returned):
        which = (
            "with a training label" if main.counts_every_label else "answered in training batches"
        )
        yield f"For a concept, up to {counted(trained, main.unit)} {which} counted in full."
    if not main.counts_every_label and np.any(np.isnan(main.known) & ~np.isnan(main.frozen.coded)):
        yield "Other training labels did not count as true, and served only to stratify."
    if uncovered := max(one.uncovered for one in returned):
        yield f"Up to {counted(uncovered, main.unit)} are neither counted nor sampled from."
    if lacking := max(one.unsure + one.skipped + one.unreturned for one in returned):
        yield f"For a concept, up to {lacking:,} of the sample have no yes or no."
    yield from _second_coding(main, returned)
    for about in record.machines:
        models = dict.fromkeys(setup["model"] or "not stated" for setup in about["setups"])
        used = ", ".join(facts.study.names[k] for k in about["used_for"]) or "no concept"
        yield (
            f"A machine (model: {', '.join(models)}) read {about['share_read']:.0%} of the texts. "
            f"The classifier used its answers for {used}. They stratified the sample, and never "
            "counted as labels."
        )
    if others := [facts.study.names[k] for k in facts.study.active if k not in main.concepts]:
        yield f"It does not cover {', '.join(others)}, which came later."
    if facts.changed_since:
        yield (
            f"Training labels of {counted(facts.changed_since, 'text')} came or changed after the "
            "freeze; accuracy is of the frozen classifier."
        )
    yield (
        "Prevalence, precision and recall are design-weighted estimates (Horvitz and Thompson "
        "1952), with 95% intervals from a stratified Bayesian bootstrap (Rubin 1981) that allows "
        "for positives in strata where none was seen."
    )
    if len(facts.validations) > 1:
        yield f"This was validation {record.number} of {len(facts.validations)}; all are reported."


def _second_coding(main: Returns, returned: list[Returned]) -> Iterator[str]:
    if not (second := sum(one.second_coded for one in returned)):
        yield "Each label is one coder's judgement."
        return
    whose = "the same coder's blind second look" if main.coders < 2 else "a second coder"
    yield f"Over all concepts, {counted(second, 'answer')} had {whose} or an adjudication."
    if waiting := sum(one.second_waiting for one in returned):
        yield f"Another {waiting:,} were chosen for that, and have not had it."
    if main.has_second_phase and share_at_random(main.record.request) < 1:
        yield (
            "Yeses, predicted positives and a random fifth of the rest were chosen, and the "
            "estimates treat that as the second phase of the sample (Särndal et al. 1992)."
        )
