"""The results of analyses."""

from pathlib import Path

import pandas as pd

from nucleate.client.connection import Connection, Json
from nucleate.client.frames import Frame


class Findings:
    """`table` has the estimates with their 95% intervals, and `record` the whole answer."""

    def __init__(self, service: Connection, record: Json) -> None:
        self._service, self.record = service, record
        self.table: Frame = service.frame(record["items"])

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_svg_(self) -> str:
        return str(self.record["chart"])

    def save_chart(self, file: str | Path) -> Path:
        """As SVG."""
        Path(file).write_text(self.record["chart"], encoding="utf-8")
        return Path(file)


class Trend(Findings):
    @property
    def slopes(self) -> Frame:
        """The linear change of prevalence in a year, for each concept and line."""
        unknown = dict.fromkeys(("estimate", "lower", "upper"))
        slopes = self.record["slopes"]
        return self._service.frame([one | {"change": one["change"] or unknown} for one in slopes])


class Regression(Findings):
    def __init__(self, service: Connection, record: Json) -> None:
        items = [{"term": one["term"], **one} for one in record["items"]]
        super().__init__(service, record | {"items": items})

    @property
    def covariance(self) -> pd.DataFrame:
        terms = [one["term"] for one in self.record["items"]]
        return pd.DataFrame(self.record["covariance"], index=terms, columns=terms)
