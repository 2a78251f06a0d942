"""What a chart of the share coded relevant in each band suggests; Markus et al."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

lazy from scipy.stats import fisher_exact

MIN_CODED, FEW_RELEVANT, BY_CHANCE = 15, 0.05, 0.05
CHECK_SIZE, CHECK_FAR = 100, 0.7
MIN_FAR, FAR_SHARE = 2, 1 / 3
Shape = Literal["too few", "few relevant", "far rise", "unsuited bands", "steady fall"]


@dataclass(frozen=True)
class Reading:
    """`band` is the position of the one that rises, the most similar being 0."""

    shape: Shape
    words: str
    band: int | None = None


def read_bands(relevant: Sequence[int], coded: Sequence[int], sizes: Sequence[float]) -> Reading:
    """From the counts of the bands that have coded documents, the most similar first."""
    if sum(coded) < MIN_CODED:
        return Reading(
            "too few",
            f"Fewer than {MIN_CODED} of these texts are coded, too few to read the chart.",
        )
    is_most_texts = len(coded) > 2 and sizes[-1] > 2 * sum(sizes[:-1])
    if sum(relevant) <= FEW_RELEVANT * sum(coded[:-1] if is_most_texts else coded):
        return Reading(
            "few relevant",
            "Few texts are relevant in any band. The examples or the encoder may not capture the "
            "concept: add varied examples, or try another encoder.",
        )
    # The farthest band is by far the largest, so a low share in it can be much of the concept.
    held = [size * hits / draws for size, hits, draws in zip(sizes, relevant, coded, strict=True)]
    if is_most_texts and relevant[-1] >= MIN_FAR and held[-1] >= FAR_SHARE * sum(held):
        return Reading(
            "far rise",
            "The least similar band is large, and seems to hold a third or more of the relevant "
            "texts. The examples may miss a side of the concept: read that band's relevant texts, "
            "and search for more like them.",
            len(coded) - 1,
        )
    for near, far in combinations(range(len(coded)), 2):
        table = [[relevant[band], coded[band] - relevant[band]] for band in (far, near)]
        if fisher_exact(table, "greater").pvalue < BY_CHANCE:
            return Reading(
                "far rise",
                "A less similar band has more relevant texts than a more similar one. The examples "
                "may miss a side of the concept: read that band's texts, and search for more "
                "like them.",
                far,
            )
    if len(coded) <= 2 or relevant[0] / coded[0] <= relevant[-1] / coded[-1]:
        return Reading(
            "unsuited bands",
            "These bands do not separate the relevant texts from the rest. Try other edges.",
        )
    return Reading(
        "steady fall",
        "Relevant texts thin out as similarity falls, as for a coherent concept.",
    )
