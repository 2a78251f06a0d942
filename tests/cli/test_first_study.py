import os
import re
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest

from tests.serving import succeeds

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(
    not (shutil.which("jq") and succeeds("curl", "--json", "{}", "--version")),
    reason="needs jq, and curl 7.82 or later",
)
def test_the_commands_of_the_docs_classify_the_corpus(api, tmp_path):
    shutil.copy(ROOT / "services/nucleate/cli/example_headlines.csv", tmp_path / "news.csv")
    page = "".join(
        (ROOT / "docs" / name).read_text() for name in ("first-study.md", "front-ends.md")
    )
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    address = {"NUCLEATE_URL": api.url, "NUCLEATE_TOKEN": api.token}
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=os.environ | address, check=True)
    classified = pl.read_csv(tmp_path / "classified.csv")
    assert len(classified) == 120
    assert len(classified.filter(source="coder")) > 20
    study = api.get("/v1/studies", limit=10_000)["items"][-1]["id"]
    assert api.table(f"/v1/studies/{study}/label-log")["coder"][-1] == "Front end"
