"""From a request for a regression to its variables and its coefficients."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from nucleate.analyses.formulas import Formula, distinct, parse, with_margins
from nucleate.analyses.requests import NewRegression
from nucleate.analyses.scope import Scope
from nucleate.files.table import name_key
from nucleate.files.units import PARENT
from nucleate.methods.arrays import Floats
from nucleate.methods.regression import CLUSTER, Coefficients, Family, Population
from nucleate.problems import Conflict, Refused, counted, listed, quoted
from nucleate.validation.groups import NO_VALUE, position_of

MAX_COEFFICIENTS = 100
MISSING = {name_key(NO_VALUE), "na", "n/a", "nan", "null"}


@dataclass(frozen=True)
class RegressionResult(Coefficients):
    """A category's term is like `outlet[BBC]`, and is relative to its column's reference."""

    concept: str
    outcome: str
    family: Family
    population: Population
    uses_model: bool
    references: dict[str, str]
    unit: str
    notes: list[str]
    chart: str | None = None


def regression(scope: Scope, request: NewRegression) -> RegressionResult:
    formula, concept = _formula(scope, request)
    named = scope.documents.column_named
    names = dict.fromkeys([formula.outcome, *(name for term in formula.terms for name in term)])
    options = [*formula.categorical, *request.categorical, *request.references, *request.periods]
    categorical = {named(name) for name in options}
    if unused := categorical - (names.keys() - {formula.outcome}):
        raise Refused(f"{listed(sorted(unused))} is no covariate.", "Add it, or drop its options.")
    columns, levels = {}, {}
    for name in (name for name in names if name != concept):
        numbers = None if name in categorical else scope.numbers(name)
        if numbers is None:
            numbers, levels[name] = _categories(scope, name, request)
        columns[name] = numbers
    _check_terms(formula, levels, columns.get(formula.outcome), request.family)
    population = request.population or ("process" if request.cluster else "corpus")
    by_parent = population == "process" and scope.documents.parent
    if cluster := request.cluster or (PARENT if by_parent else None):
        values = scope.documents.column(named(cluster))[: len(scope.counted)]
        columns[CLUSTER] = values.rank("dense").cast(float).to_numpy()
    notes = [*scope.notes, *_missing(scope, columns, cluster, request.drop_missing)]
    for wave in scope.waves:
        observed = wave.observed(wave.concept(concept))
        if observed.prevalence(observed.counted).estimate is None:
            raise Conflict(
                f"Much of the corpus has no yes or no in validation {wave.record.number} yet.",
                "Code more of it. Its estimates say if it needs a top-up.",
            )
        if wave.returned(wave.concept(concept)).unsure:
            notes.append("The regression leaves unsure and disputed answers out.")
    if any(wave.has_second_phase for wave in scope.waves):
        notes.append(
            "With second coding, the coded documents that it counts are those that were judged "
            "twice. They are weighted to stand for the others."
        )
    model: dict[str, Any] = {
        "family": request.family,
        "concept": concept,
        "outcome": formula.outcome,
        "population": population,
    }
    model["uses_model"] = request.uses_model
    found = scope.compute(
        "regression", [concept], columns, **model, terms=formula.terms, levels=levels
    )
    references = {name: own[0] for name, own in levels.items()}
    unit = scope.waves[0].unit
    return RegressionResult(**vars(found), **model, references=references, unit=unit, notes=notes)


def _formula(scope: Scope, request: NewRegression) -> tuple[Formula, str]:
    """With each name as the study or the corpus spells it; and the concept in it."""
    if request.formula:
        formula = parse(request.formula)
        known = {name_key(scope.study.names[k]) for k in scope.study.active}
        names = [formula.outcome, *(name for term in formula.terms for name in term)]
        found = list(dict.fromkeys(key for key in map(name_key, names) if key in known))
        if len(found) != 1:
            raise Refused(
                f"A formula needs one concept, and this has {len(found)}.",
                f"The concepts are {listed(scope.concepts(None))}. Put a name with spaces in "
                "backticks.",
            )
        [concept] = scope.concepts(found)
    else:
        [concept] = scope.concepts([request.concept or ""])
        terms: list[tuple[str, ...]] = [(concept,)] if request.outcome else []
        terms += [(name,) for name in request.covariates]
        terms += [part for one in request.interactions for part in with_margins(tuple(one))]
        formula = Formula(request.outcome or concept, terms, [])

    def spelt(name: str) -> str:
        return (
            concept if name_key(name) == name_key(concept) else scope.documents.column_named(name)
        )

    terms, outcome = [tuple(map(spelt, term)) for term in formula.terms], spelt(formula.outcome)
    if any(outcome in term for term in terms):
        raise Refused(f"{quoted(outcome)} is on both sides.", "Take it out of the covariates.")
    return Formula(outcome, distinct(terms), formula.categorical), concept


def _categories(scope: Scope, name: str, request: NewRegression) -> tuple[Floats, list[str]]:
    groups = scope.groups(name, scope.period_of(name, request.periods))
    levels = [one for one in groups.names if name_key(one) not in MISSING]
    for column, reference in request.references.items():
        if name_key(column) == name_key(name):
            levels.insert(0, levels.pop(position_of(reference, levels)))
    if len(levels) < 2:
        raise Refused(f"The column {quoted(name)} has only one value.", "Leave it out.")
    places = [levels.index(one) if one in levels else np.nan for one in groups.names]
    return np.array([*places, np.nan])[groups.numbers], levels


def _check_terms(
    formula: Formula, levels: dict[str, list[str]], outcome: Floats | None, family: Family
) -> None:
    if formula.outcome in levels:
        raise Refused(
            f"{quoted(formula.outcome)} is not a column of numbers.",
            "Add metadata that has it as 0 and 1.",
        )
    if family == "logit" and outcome is not None and np.nansum(np.abs(outcome * (1 - outcome))):
        raise Refused(
            f"A logit needs 0 and 1, and {quoted(formula.outcome)} has other numbers.",
            "Use the family linear.",
        )
    present = set(map(frozenset, formula.terms))
    for term in formula.terms:
        if levels.keys() & term and not present >= set(map(frozenset, with_margins(term))):
            raise Refused(
                f"The interaction {quoted(':'.join(term))} lacks its main effects.",
                f"Write {' * '.join(term)}.",
            )
    sizes = [prod(len(levels[name]) - 1 for name in levels.keys() & term) for term in formula.terms]
    if sum(sizes) > MAX_COEFFICIENTS:
        raise Refused(
            f"That makes {sum(sizes):,} coefficients, and {MAX_COEFFICIENTS} are the most.",
            f"{quoted(':'.join(formula.terms[np.argmax(sizes)]))} has the most. Merge its values, "
            "or give dates a period.",
        )


def _missing(
    scope: Scope, columns: dict[str, Floats], cluster: str | None, drop: bool
) -> list[str]:
    lacking = {name: int(np.sum(np.isnan(own) & scope.counted)) for name, own in columns.items()}
    causes = [
        f"{quoted(cluster if name == CLUSTER and cluster else name)} has no value for "
        f"{counted(count, scope.waves[0].unit)}."
        for name, count in lacking.items()
        if count
    ]
    if causes and not drop:
        raise Refused(" ".join(causes), "Add the values, or leave those out with drop_missing.")
    return [f"{cause} They are left out." for cause in causes]
