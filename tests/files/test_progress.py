import os
from contextlib import closing

import polars as pl
import pytest

from nucleate.files.documents import Existing, converting
from nucleate.files.table import Layout
from nucleate.jobs.child import Child
from nucleate.problems import Problem


def test_the_process_that_holds_the_encoder_outlives_reading(tmp_path):
    (file := tmp_path / "a").write_text("text\nRents\n")
    rest = (Layout(), Existing(pl.Series(dtype=pl.String), []), tmp_path / "b", tmp_path / "c")
    with closing(Child()) as child:
        process = child.call(os.getpid)
        list(child.steps_and_stay(converting, file, "a.csv", *rest))
        assert pl.read_ipc((tmp_path / "b").read_bytes())["text"].to_list() == ["Rents"]
        with pytest.raises(Problem, match="known format"):
            list(child.steps_and_stay(converting, file, "a.xyz", *rest))
        assert child.call(os.getpid) == process
