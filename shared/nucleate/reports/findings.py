"""An analysis as a chart and as a part of the report."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np

from nucleate.analyses.kinds import KeptAnalysis, Result
from nucleate.analyses.regressions import RegressionResult
from nucleate.analyses.shares import Comparison, Overlaps, Table, Trend
from nucleate.methods.intervals import Interval
from nucleate.problems import Problem
from nucleate.reports.blocks import Block, Chart, Grid, Heading, shown
from nucleate.reports.charts import COLOUR, as_percent, name_ticks, new_figure, saved

# Okabe and Ito's colours, with markers that tell the lines apart in print.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
POPULATIONS = {
    "corpus": "the coefficients that coding this whole corpus would give",
    "process": "the process of which this corpus is one outcome",
}
MARKERS = "os^DvPX*"


def chart_of(result: Result) -> bytes:
    match result:
        case RegressionResult(items=items):
            scale = "Log-odds" if result.family == "logit" else "Change"
            slopes = {one.term: one for one in items[1:] or items}
            return _forest(slopes, f"{scale} of {result.outcome}", is_share=False)
        case Table():
            return _cells(result)
        case Overlaps(items=pairs):
            shares = {f"{one.other}, among {one.concept}": one.share_with_other for one in pairs}
            return _forest(shares, f"Share of {result.unit}s")
        case Comparison(items=changes):
            gaps = {f"{one.concept}: {one.measure}": one.difference for one in changes}
            return _forest(gaps, "Change since the earlier validation")


def _forest(intervals: dict[str, Any], along: str, is_share: bool = True) -> bytes:
    figure, [axes] = new_figure(1, height=0.9 + 0.3 * len(intervals))
    places, own = range(len(intervals)), intervals.values()
    axes.axvline(0, color="0.6", linewidth=0.8)
    axes.hlines(places, [one.lower for one in own], [one.upper for one in own], color=COLOUR)
    axes.plot([one.estimate for one in own], places, "o", color=COLOUR)
    axes.set_yticks(places, [name[:50] for name in intervals], parse_math=False)
    axes.set_ylim(len(intervals) - 0.5, -0.5)
    axes.set_xlabel(f"{along}, with 95% intervals", parse_math=False)
    if is_share:
        as_percent(axes.xaxis)
    return saved(figure)


def _cells(table: Table) -> bytes:
    """A panel for each concept. A trend has lines, and other tables points side by side."""
    concepts, rows = (
        list(dict.fromkeys(getattr(c, by) for c in table.items)) for by in ("concept", "row")
    )
    columns = list(dict.fromkeys(cell.column for cell in table.items))
    places = (
        table.times if isinstance(table, Trend) else {name: k for k, name in enumerate(columns)}
    )
    gap = np.diff(sorted(places.values())).min() if len(places) > 1 else 1
    figure, panels = new_figure(len(concepts), height=0.5 + 2.3 * len(concepts), is_stacked=True)
    for axes, concept in zip(panels, concepts, strict=True):
        for k, (row, colour, marker) in enumerate(zip(rows, cycle(COLOURS), cycle(MARKERS))):
            own = [
                c
                for c in table.items
                if (c.concept, c.row) == (concept, row) and c.column in places
            ]
            x = np.array([places[c.column] for c in own]) + (
                k - (len(rows) - 1) / 2
            ) * gap * 0.4 / len(rows)
            y, lower, upper = (
                np.array([list(vars(c.prevalence).values()) for c in own], float).reshape(-1, 3).T
            )
            axes.vlines(x, lower, upper, color=colour, linewidth=1, alpha=0.6)
            line = "-" if isinstance(table, Trend) else "none"
            axes.plot(
                x, y, color=colour, marker=marker, linestyle=line, markersize=4, clip_on=False
            )
        axes.set_title(concept, loc="left", fontsize="medium", parse_math=False)
        axes.set(ylabel=f"Share of {table.unit}s", ylim=(0, None))
        as_percent(axes.yaxis)
        name_ticks(axes, list(places.values()), list(places))
    panels[-1].set_xlabel(f"{table.columns} (with 95% intervals)", parse_math=False)
    if len(rows) > 1:
        names = [row[:30] for row in rows]
        legend = figure.legend(panels[0].lines, names, loc="outside right upper", frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return saved(figure)


def findings(kept: Sequence[tuple[KeptAnalysis, Result | Problem]]) -> Iterator[Block]:
    for analysis, result in kept:
        yield Heading(3, analysis.name)
        if isinstance(result, Problem):
            yield f"This can no longer be estimated. {result.cause}"
            continue
        yield Chart(analysis.name, partial(chart_of, result))
        yield from _tables(result)
        yield from result.notes


def _tables(result: Result) -> Iterator[Block]:
    match result:
        case RegressionResult(items=items):
            yield Grid(
                [
                    {"Term": one.term, "Estimate": shown(one, ".3g")}
                    | {"Standard error": f"{one.std_error:.3g}", "p": f"{one.p_value:.2g}"}
                    for one in items
                ]
            )
            yield _how(result)
        case Table(items=cells):
            yield Grid(
                [
                    {"Concept": c.concept, "Group": c.row, "Within": c.column, "Size": c.documents}
                    | {"Sampled": c.sampled, "Prevalence": shown(c.prevalence, ".2%")}
                    | {f"Difference from {result.reference}": _signed(c.difference)}
                    for c in cells
                ]
            )
            if isinstance(result, Trend):
                yield Grid(
                    [
                        {"Concept": one.concept, "Group": one.row}
                        | {"Linear change a year, or a unit": one.note or _signed(one.change)}
                        for one in result.slopes
                    ]
                )
        case Overlaps(items=pairs):
            yield Grid(
                [
                    {"Concept": one.concept, "Other": one.other, "Both": shown(one.both, ".2%")}
                    | {"The concept's share with the other": shown(one.share_with_other, ".0%")}
                    for one in pairs
                ]
            )
        case Comparison(items=changes):
            yield Grid(
                [
                    {"Concept": one.concept, "Measure": one.measure}
                    | {
                        n.title(): shown(getattr(one, n), ".1%")
                        for n in ("earlier", "later", "pooled")
                    }
                    | {"Difference": _signed(one.difference)}
                    for one in changes
                ]
            )


def _signed(interval: Interval | None) -> str:
    return shown(interval, "+.2%") if interval else ""


def _how(result: RegressionResult) -> str:
    way = "on the model's probabilities, corrected by" if result.uses_model else "weighted from"
    references = ", ".join(f"{level} for {name}" for name, level in result.references.items())
    return (
        f"A {result.family} regression of {result.outcome} over {result.documents:,} "
        f"{result.unit}s, {way} {result.coded:,} that were coded for "
        f"{result.concept} ({result.yeses:,} yes). The 95% intervals are from a stratified "
        "sandwich estimator that allows for positives in strata where none was seen"
        + (f", with {result.clusters:,} clusters." if result.clusters else ".")
        + f" They are for {POPULATIONS[result.population]}."
        + (f" The references are {references}." if references else "")
    )
