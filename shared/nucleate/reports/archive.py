"""The replication archive. By default nothing in it gives a text away.

So it has no vector, vocabulary, model, search, comment or coder's name, and of the metadata only
the groups that a validation was spread over. Hashes are keyed, since a plain one confirms a guess.
"""

import hmac
import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from pydantic_core import to_jsonable_python

from nucleate import methods
from nucleate.files.export import export
from nucleate.labels.exports import named
from nucleate.models.tunings import Tuned
from nucleate.reports.facts import Analysed, Facts, versions
from nucleate.validation.results import analysis_table, estimates, group_estimates
from nucleate.validation.returns import Returns

HERE, METHODS = Path(__file__).parent / "archived", Path(methods.__file__).parent
ESTIMATOR = ["arrays.py", "intervals.py", "survey.py", "second_phase.py", "estimates.py"]
ESTIMATOR += ["regression.py", "analyses.py"]
UNSHARED = ["comment", "search_id", "import_id"]


def write_archive(
    file: IO[bytes], facts: Facts, hash_key: str, with_texts: bool, with_columns: bool
) -> None:
    documents, key = facts.documents, bytes.fromhex(hash_key)
    hashes = pl.Series(
        (hmac.digest(key, text.encode(), "sha256").hex() for text in documents.texts),
        dtype=pl.String,
    )
    listing = pl.DataFrame({"document_id": documents.ids, "text_hash": hashes})
    log = named(facts.log, facts.study, documents).drop(UNSHARED)
    labels = pl.concat([facts.labels, facts.examples], how="diagonal")
    tables = {
        "documents.csv": listing.with_columns(text=documents.texts) if with_texts else listing,
        "label-log.csv": log.with_columns(pl.col("coder").replace(facts.pseudonyms)),
        "training-labels.csv": named(labels, facts.study, documents),
    }
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in HERE.glob("*.*"):
            archive.writestr(path.name, path.read_bytes())
        archive.writestr("nucleate/__init__.py", "")
        for name in ESTIMATOR:
            archive.writestr(f"nucleate/methods/{name}", (METHODS / name).read_bytes())
        archive.writestr("study.json", _json(_study(facts)))
        for name, table in tables.items():
            archive.writestr(name, _csv(table))
        for returns in facts.validations:
            _write_validation(archive, returns)
        for number, analysed in enumerate(facts.analysed, 1):
            _write_analysis(archive, f"analysis-{number}", analysed, with_columns)


def _write_analysis(
    archive: zipfile.ZipFile, folder: str, one: Analysed, with_columns: bool
) -> None:
    """Without the columns, one that uses any is left out, since its terms name their values."""
    if not (scope := one.scope) or (
        any(c.columns for c in scope.computations) and not with_columns
    ):
        return
    rows, steps = np.concatenate([np.flatnonzero(wave.counted) for wave in scope.waves]), []
    for number, step in enumerate(scope.computations, 1):
        # Named by position, since a spreadsheet's guard would change some names.
        columns = {f"column_{k}": own[rows] for k, own in enumerate(step.columns.values(), 1)}
        table = pl.DataFrame({"document_id": scope.documents.ids.gather(rows), **columns})
        archive.writestr(f"{folder}/columns-{number}.csv", _csv(table.fill_nan(None)))
        steps.append(
            vars(step) | {"columns": list(step.columns), "result": to_jsonable_python(step.result)}
        )
    validations = [wave.record.number for wave in scope.waves]
    about = {"name": one.kept.name, "validations": validations, "steps": steps}
    archive.writestr(f"{folder}/analysis.json", _json(about))


def _write_validation(archive: zipfile.ZipFile, returns: Returns) -> None:
    folder, request = f"validation-{returns.record.number}", returns.record.request
    results: dict[str, Any] = {"overall": asdict(estimates(returns))}
    if request.get("by"):
        results["groups"] = asdict(group_estimates(returns))
    results["files"] = {f"concept-{k + 1}.csv": returns.study.names[k] for k in returns.concepts}
    results["machines"] = [one["id"] for one in returns.record.machines]
    results["imputes"] = returns.fault is None
    archive.writestr(f"{folder}/estimates.json", _json(results))
    for k in returns.concepts:
        observed, analysis = returns.observed(k), analysis_table(returns, k)
        answers, clusters, first, final, classes = np.full((5, len(observed.strata)), -1)
        answers[observed.sample] = observed.answers
        if observed.clusters is not None:
            clusters[observed.sample] = observed.clusters
        if second := observed.second:
            first[second.rows], final[second.rows] = second.first, second.final
            classes[second.rows] = second.classes
        more = {
            "design_stratum": observed.strata,
            "answer_code": answers,
            "cluster": clusters,
            "first_code": first,
            "final_code": final,
            "second_class": classes,
            "labelled": observed.labelled.astype(int),
            "group": returns.groups.numbers,
            "unlike_training": returns.unlike_training(k).astype(int),
        }
        table = analysis.take(np.arange(analysis.length))[
            :, : -len(returns.documents.columns) or None
        ]
        archive.writestr(
            f"{folder}/concept-{k + 1}.csv",
            _csv(table.hstack(pl.DataFrame(more).filter(observed.counted))),
        )


def _study(facts: Facts) -> dict[str, Any]:
    study, corpus = facts.study, facts.corpus
    return {
        "name": study.name,
        "exclusive": study.exclusive,
        "seed": study.seed,
        "method": study.method.model_dump(),
        "classifier": facts.classifier.key,
        "tuning": asdict(facts.classifier.tuning) if isinstance(facts.classifier, Tuned) else None,
        "corpus": {
            name: getattr(corpus, name)
            for name in (
                "documents",
                "empty",
                "unit",
                "encoder",
                "revision",
                "pooling",
                "precision",
            )
        },
        "stronger": corpus.stronger and asdict(corpus.stronger) | {"documents": facts.stronger},
        "codebooks": [asdict(book) | {"note": None} for book in facts.codebooks],
        "batches": [asdict(batch) | {"request": None} for batch in facts.batches],
        "validations": [
            asdict(v.record) | {"request": {**v.record.request, "coders": None, "where": None}}
            for v in facts.validations
        ],
        "versions": versions(),
    }


def _csv(table: pl.DataFrame) -> bytes:
    return b"".join(export([table], "csv", verbatim=False))


def _json(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False, default=str)
