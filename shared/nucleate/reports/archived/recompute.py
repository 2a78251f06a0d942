"""Recompute the estimates of each validation and analysis; and compare them with those reported."""

import csv
import json
import sys
from collections.abc import Iterator
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nucleate.methods.analyses import ESTIMATORS
from nucleate.methods.estimates import Observed
from nucleate.methods.intervals import Interval
from nucleate.methods.second_phase import SecondPhase

type Comparison = tuple[str, Interval, dict[str, Any]]


class Sheet:
    def __init__(self, path: Path) -> None:
        with path.open(encoding="utf-8-sig", newline="") as file:
            self.rows = list(csv.DictReader(file))

    def column(self, name: str) -> Any:
        return np.array([int(row[name] or -1) for row in self.rows])

    def scores(self, name: str, kind: type = np.float32) -> Any:
        return np.array([row[name] or "nan" for row in self.rows], kind)

    def observed(self, imputes: bool) -> Observed:
        column = self.column
        answers, clusters = column("answer_code"), column("cluster")
        sample = np.flatnonzero(answers >= 0)
        checked = np.flatnonzero(column("first_code") >= 0)
        second = (column(name)[checked] for name in ("first_code", "final_code", "second_class"))
        return Observed(
            strata=column("design_stratum"),
            counted=np.ones(len(self.rows), bool),
            probabilities=self.scores("probability"),
            predicted=column("predicted") == 1,
            labelled=column("labelled") == 1,
            known=np.where(column("stratum") == 0, column("label"), np.nan),
            sample=sample,
            answers=answers[sample],
            clusters=clusters[sample] if clusters.max() >= 0 else None,
            second=SecondPhase(checked, *second) if len(checked) else None,
            imputes=imputes,
        )


def comparisons(
    sheet: Sheet, observed: Observed, concept: str, reported: dict[str, Any]
) -> Iterator[Comparison]:
    column, scores = sheet.column, sheet.scores
    [overall] = (item for item in reported["overall"]["items"] if item["concept"] == concept)
    yield "prevalence", observed.prevalence(observed.counted), overall["prevalence"]
    for name, interval in vars(observed.accuracy(observed.counted)).items():
        yield name, interval, overall[name]
    for name, interval in vars(observed.accuracy(column("unlike_training") == 1)).items():
        yield f"{name} without copies", interval, overall["without_copies"][name]
    for item in (one for one in reported["overall"]["machines"] if one["concept"] == concept):
        number = 1 + reported["machines"].index(item["machine_id"])
        theirs, read = observed.of_machine(scores(f"machine_{number}"))
        for name, interval in vars(theirs.accuracy(read)).items():
            yield f"{name} of machine {number}", interval, item[name]
    if "groups" in reported:
        items = [item for item in reported["groups"]["items"] if item["concept"] == concept]
        for item, share in zip(items, observed.by_group(column("group"), 0).values(), strict=True):
            yield f"prevalence in {item['group']}", share.prevalence, item["prevalence"]
            if share.difference:
                yield f"difference of {item['group']}", share.difference, item["difference"]


def intervals_in(name: str, ours: Any, theirs: Any) -> Iterator[Comparison]:
    """Every interval of a result, named by the texts that stand beside it."""
    if isinstance(ours, list):
        for pair in zip(ours, theirs, strict=True):
            yield from intervals_in(name, *pair)
    elif is_dataclass(ours):
        name = " ".join([name, *(one for one in vars(ours).values() if isinstance(one, str))])
        if isinstance(ours, Interval):
            yield name, Interval(ours.estimate, ours.lower, ours.upper), theirs
        for field, value in vars(ours).items():
            yield from intervals_in(f"{name} {field}", value, theirs[field])


def recomputed(root: Path) -> Iterator[tuple[str, str, Comparison]]:
    seen: dict[tuple[str, str], Observed] = {}
    for folder in sorted(root.glob("validation-*")):
        reported = json.loads((folder / "estimates.json").read_bytes())
        for name, concept in reported["files"].items():
            sheet = Sheet(folder / name)
            seen[folder.name, concept] = observed = sheet.observed(reported["imputes"])
            for one in comparisons(sheet, observed, concept, reported):
                yield folder.name, concept, one
    for folder in sorted(root.glob("analysis-*")):
        analysis = json.loads((folder / "analysis.json").read_bytes())
        for number, step in enumerate(analysis["steps"], 1):
            sheet, names = Sheet(folder / f"columns-{number}.csv"), enumerate(step["columns"], 1)
            columns = {name: sheet.scores(f"column_{k}", float) for k, name in names}
            waves = {
                concept: [seen[f"validation-{n}", concept] for n in analysis["validations"]]
                for concept in step["concepts"]
            }
            result = ESTIMATORS[step["estimator"]](waves, columns, **step["options"])
            for one in intervals_in(step["estimator"], result, step["result"]):
                yield folder.name, ", ".join(waves), one


def main() -> None:
    table, differing = csv.writer(sys.stdout, lineterminator="\n"), 0
    table.writerow(
        ["validation", "concept", "measure", "estimate", "lower", "upper", "as_reported"]
    )
    for source, concept, (measure, interval, theirs) in recomputed(Path(__file__).parent):
        ours = vars(interval)
        pair = np.array([[ours[part], theirs[part]] for part in ours], float).T
        is_same = np.allclose(pair[0], pair[1], rtol=1e-9, atol=1e-9, equal_nan=True)
        differing += not is_same
        table.writerow([source, concept, measure, *ours.values(), is_same])
    sys.exit(f"{differing} estimates differ from those reported" if differing else 0)


if __name__ == "__main__":
    main()
