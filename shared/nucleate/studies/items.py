"""Documents as they are shown to a study's lead."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from nucleate.methods.arrays import Mask, Rows
from nucleate.store.documents import Documents


@dataclass(frozen=True)
class Item:
    document_id: str
    text: str
    metadata: dict[str, str | None]


def items_of(documents: Documents, rows: Rows) -> list[dict[str, Any]]:
    """The fields of an Item for each row."""
    return [
        {"document_id": row.pop("id"), "text": row.pop("text"), "metadata": row}
        for row in documents.table(rows).to_dicts()
    ]


def one_of_each_text(wanted: Mask, originals: Rows) -> Mask:
    """Keep only the first wanted document of each group of copies."""
    copies = np.flatnonzero(wanted & (originals != np.arange(len(originals))))
    groups, first = np.unique(originals[copies], return_index=True)
    kept = wanted.copy()
    kept[copies] = False
    kept[copies[first][~wanted[groups]]] = True
    return kept
