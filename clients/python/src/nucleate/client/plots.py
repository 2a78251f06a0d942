"""The diagnostics as a figure. This needs Matplotlib."""

from typing import Any

from matplotlib import pyplot

from nucleate.client.connection import Json


def diagnostics_figure(concepts: list[Json]) -> Any:
    size = 11, 2.8 * len(concepts)
    figure, rows = pyplot.subplots(
        len(concepts), 3, figsize=size, squeeze=False, layout="constrained"
    )
    for concept, (found, moved, banded) in zip(concepts, rows, strict=True):
        labels = [one["labels"] for one in concept["rounds"]]
        for axes, field, name in [
            (found, "positives", "Positives found"),
            (moved, "movement", "Centroid movement"),
        ]:
            axes.plot(labels, [one[field] for one in concept["rounds"]], "o-")
            axes.set(xlabel="Texts labelled", ylabel=name, ylim=(0, None))
        found.set_title(concept["concept"], loc="left", parse_math=False)
        bands = [
            band for band in concept["bands"] if band["batch"] == concept["bands"][-1]["batch"]
        ]
        names = [f"{band['lower']:.2f}" for band in bands]
        estimate, lower, upper = (
            [b["share"][k] for b in bands] for k in ("estimate", "lower", "upper")
        )
        banded.bar(names, estimate)
        banded.vlines(names, lower, upper, color="black")
        banded.set(xlabel="Least similarity of the band", ylabel="Share coded yes", ylim=(0, 1))
        if not bands:
            banded.set(xticks=[], title="No strata batch is coded yet")
    return figure
