"""The report's charts, as SVG."""

import io
import warnings
from collections.abc import Sequence
from itertools import groupby
from typing import Any

lazy from matplotlib import rc_context
lazy from matplotlib.figure import Figure

from nucleate.methods.intervals import Interval
from nucleate.models.simulations import Simulation
from nucleate.reports.diagnostics import Round

COLOUR = "#2a5d8f"
MAX_LEVEL_CHARACTERS = 60  # of the names along an axis; more are slanted


def shares_chart(names: Sequence[str], shares: Sequence[Interval], of: str, along: str) -> bytes:
    figure, [axes] = new_figure(1)
    places = range(len(names))
    axes.vlines(places, [s.lower for s in shares], [s.upper for s in shares], color=COLOUR)
    axes.plot(places, [s.estimate for s in shares], "o", color=COLOUR, clip_on=False)
    name_ticks(axes, places, names)
    axes.set_xlabel(along, parse_math=False)
    axes.set(ylabel=of, ylim=(0, None), xlim=(-0.5, len(names) - 0.5))
    as_percent(axes.yaxis)
    if sum(map(len, names)) <= MAX_LEVEL_CHARACTERS:
        _fix_margins(figure)
    return saved(figure)


def rounds_chart(rounds: Sequence[Round]) -> bytes:
    figure, panels = new_figure(2)
    series = {
        "Positives found": [r.positives for r in rounds],
        "Centroid movement": [r.movement for r in rounds],
    }
    for axes, (name, values) in zip(panels, series.items(), strict=True):
        axes.plot(
            [r.labels for r in rounds], values, "o-", color=COLOUR, markersize=4, clip_on=False
        )
        axes.set(xlabel="Texts labelled", ylabel=name, ylim=(0, None))
    _fix_margins(figure)
    return saved(figure)


def curves_chart(simulation: Simulation, form: str = "svg") -> bytes:
    figure, panels = new_figure(2, height=3.4)
    titles = {"f1": "F1 on held-out texts", "found": "Share of the positives read"}
    for axes, (measure, title) in zip(panels, titles.items(), strict=True):
        for strategy, own in groupby(simulation.items, lambda point: point.strategy):
            x, y = zip(*((point.labels, getattr(point, measure)) for point in own), strict=True)
            axes.plot(x, [mean.estimate for mean in y], label=strategy)
            axes.fill_between(x, [m.lower for m in y], [m.upper for m in y], alpha=0.2)
        axes.set(xlabel="Texts read", ylabel=title)
    panels[0].legend(frameon=False)
    figure.suptitle(f"Means of {simulation.runs} runs, with 95% intervals", fontsize="medium")
    return saved(figure, form)


def name_ticks(axes: Any, places: Sequence[float], names: Sequence[str]) -> None:
    step = 1 + len(names) // 30
    slant = (
        {"rotation": 45, "ha": "right"}
        if sum(map(len, names[::step])) > MAX_LEVEL_CHARACTERS
        else {}
    )
    axes.set_xticks(
        places[::step], [name[:30] for name in names[::step]], parse_math=False, **slant
    )


def as_percent(axis: Any) -> None:
    axis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")


def new_figure(panels: int, height: float = 2.8, is_stacked: bool = False) -> tuple[Any, Any]:
    figure = Figure((7.5, height), layout="constrained")
    row = figure.subplots(*((panels, 1) if is_stacked else (1, panels)), squeeze=False).ravel()
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def _fix_margins(figure: Any) -> None:
    """For short labels. Fitting the margins takes twice as long as drawing."""
    figure.set_layout_engine(None)
    figure.subplots_adjust(left=0.125, right=0.98, bottom=0.17, top=0.96, wspace=0.32)


def saved(figure: Any, form: str = "svg") -> bytes:
    content = io.BytesIO()
    # As text, labels are drawn by the reader's fonts, which have the scripts that ours lacks.
    with (
        rc_context({"svg.fonttype": "none"}),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        figure.savefig(
            content, format=form, dpi=150, metadata={"Date": None} if form == "svg" else {}
        )
    return content.getvalue()
