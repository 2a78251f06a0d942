import json
import zipfile

import polars as pl
from click.testing import CliRunner

from nucleate.cli.main import main


def download(api, owner, folder):
    (path := folder / "model.zip").write_bytes(api.call("GET", f"{owner}/model.zip").content)
    return path


def manifest_of(model):
    with zipfile.ZipFile(model) as archive:
        return json.loads(archive.read("model.json"))


def run_predict(model, table, *options, output="out.parquet"):
    table.write_parquet(file := model.parent / "texts.parquet")
    arguments = ["predict", model, file, "--output", model.parent / output, *options]
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def predicted_offline(model, table, *options):
    """Shaped like the API's predictions."""
    result = run_predict(model, table, *options)
    assert result.exit_code == 0, result.output
    wide = pl.read_parquet(model.parent / "out.parquet")
    assert wide["id"].equals(table["id"])
    return pl.DataFrame(
        {
            what: wide.select(pl.selectors.ends_with(f": {what}")).to_numpy().ravel()
            for what in ("probability", "predicted")
        }
    )


def gap(one, other):
    assert len(one) == len(other)
    return (one["probability"] - other["probability"]).abs().max()
