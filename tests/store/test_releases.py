"""What a release stored opens whole. `released.py` makes the folders."""

import json
import os
import shutil
from pathlib import Path

import polars as pl
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, text

from nucleate.store.database import MIGRATIONS, Database
from tests.planted import planted
from tests.servers import TOOLS
from tests.serving import new_database, serving
from tests.store.released import code

RELEASES = sorted(Path(__file__).with_name("releases").glob("*.zip"))
# The first included withdrawn work, and the rest is worded otherwise or counts more.
CORRECTED = {"answered", "denominator", "judgement", "notes", "unconfirmed"}


def differences(then, today, place=""):
    """Today's answer may have further fields."""
    if isinstance(then, dict) and isinstance(today, dict):
        for name in then.keys() - CORRECTED:
            yield from differences(then[name], today.get(name), f"{place}.{name}")
    elif isinstance(then, list) and isinstance(today, list) and len(then) == len(today):
        for k, pair in enumerate(zip(then, today, strict=True)):
            yield from differences(*pair, f"{place}[{k}]")
    elif today != (pytest.approx(then, abs=1e-4) if isinstance(then, float) else then):
        yield place, then, today


def move_to_postgresql(file, url):
    """The same rows in the same version of the tables."""
    source, target = create_engine(f"sqlite:///{file}"), Database(file, url)
    with source.connect() as old, target.write() as tx:
        config = Config(attributes={"connection": tx})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, old.scalar(text("SELECT version_num FROM alembic_version")))
        (tables := MetaData()).reflect(old, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            if rows := old.execute(table.select()).mappings().all():
                tx.execute(table.insert(), [dict(row) for row in rows])
    source.dispose()
    file.unlink()


@pytest.fixture(
    scope="module",
    params=[(release, kind) for release in RELEASES for kind in ("sqlite", "postgresql")],
    ids=lambda param: f"{param[0].stem} on {param[1]}",
)
def upgraded(request, tmp_path_factory):
    (release, kind), settings = request.param, {}
    shutil.unpack_archive(release, folder := tmp_path_factory.mktemp("released") / "data")
    if kind == "postgresql":
        url = new_database(request.getfixturevalue("postgresql"))
        move_to_postgresql(folder / "nucleate.db", url)
        programs = [*map(str, TOOLS.glob("cluster/conda/bin")), os.environ["PATH"]]  # for pg_dump
        settings = {"NUCLEATE_DATABASE_URL": url, "PATH": os.pathsep.join(programs)}
    with serving(folder, **settings) as api:
        api.said = json.loads((folder / "said.json").read_bytes())
        yield api


def test_a_released_folder_gives_the_answers_that_it_gave(upgraded):
    for path, then in upgraded.said.items():
        if path.endswith("/predictions"):  # a study's own model is refitted by today's learner
            old, new = (
                pl.DataFrame(one["items"]) for one in (then, upgraded.get(path, limit=10_000))
            )
            coded = [
                one.filter(pl.col("source") != "model").drop("probability", "predicted")
                for one in (old, new)
            ]
            assert coded[0].equals(coded[1])
            assert (old["predicted"] != new["predicted"]).sum() <= 1 + len(old) / 20
        elif (
            not path.endswith("/estimates")
            or upgraded.get(path.split("/validations")[0])["name"] == "tidy"
        ):
            assert list(differences(then, upgraded.get(path, limit=10_000), path)) == []


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("imported", "imported labels"),
        ("widened", "an earlier meaning"),
        ("outside", "from outside"),
    ],
)
def test_a_validation_that_trusted_other_labels_has_no_number_until_a_top_up(upgraded, name, why):
    [study] = (
        f"/v1/studies/{s['id']}" for s in upgraded.get("/v1/studies")["items"] if s["name"] == name
    )
    path = f"{study}/validations/{upgraded.get(f'{study}/validations')['items'][0]['id']}"
    before = upgraded.get(f"{path}/estimates")
    assert before["items"][0]["prevalence"]["estimate"] is None
    assert why in before["notes"][0]
    batch = upgraded.post(f"{path}/top-ups")
    assert upgraded.get(f"{path}/estimates")["items"][0]["prevalence"]["estimate"] is None
    code(upgraded, study, planted(400, (0.1, 0.15)), batch)
    red = upgraded.get(f"{path}/estimates")["items"][0]
    assert (red["prevalence"]["estimate"] > 0, red["answers"]["uncovered"]) == (True, 0)


def test_its_studies_go_on(upgraded):
    for study in upgraded.get("/v1/studies")["items"]:
        path = f"/v1/studies/{study['id']}"
        batch = upgraded.post(f"{path}/batches", size=2, strategy="strata")
        answers = {study["concepts"][0]["name"]: "no"}
        upgraded.label(path, {batch["items"][0]["document_id"]: answers}, batch_id=batch["id"])
        assert upgraded.get(f"{path}/batches/{batch['id']}")["answered"] == 1
        assert "Methods" in upgraded.call("GET", f"{path}/report.md").text
