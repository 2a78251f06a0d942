import polars as pl
import pytest

from nucleate.files.documents import Existing, convert
from nucleate.files.table import Layout


@pytest.fixture(scope="session")
def notes():
    """Those of the file that was read last."""
    return []


@pytest.fixture(scope="session")
def read(tmp_path_factory, notes):
    """Convert a file's content, and give its documents."""
    folder = tmp_path_factory.mktemp("files")

    def read(content, name="news.csv", **layout):
        upload, target = folder / "upload", folder / "documents"
        upload.write_bytes(content.encode() if isinstance(content, str) else content)
        nothing = Existing(pl.Series(dtype=pl.String), [])
        converted = convert(upload, name, Layout(**layout), nothing, target, folder / "vectors")
        notes[:] = converted.notes
        return pl.read_ipc(target.read_bytes()).select("id", "text", *converted.columns)

    return read
