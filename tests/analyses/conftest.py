import numpy as np
import polars as pl
import pytest

from tests.planted import CONCEPTS, answers_for, planted
from tests.serving import ids_of
from tests.validation.training import train


def with_metadata(documents, seed=0):
    rng, is_red = np.random.default_rng(seed), (documents["truth"] == "Red").to_numpy()
    count = len(documents)
    return documents.with_columns(
        size=rng.normal(size=count) + 0.8 * is_red,
        outlet=np.where(rng.random(count) < 0.3 + 0.3 * is_red, "Sun", "BBC"),
        author=rng.integers(40, size=count),
        shares=rng.normal(size=count) + 2 * is_red,
        date=pl.date("year", 1 + pl.int_range(count) % 12, 15).dt.strftime("%d.%m.%Y"),
    )


@pytest.fixture(scope="session")
def news():
    return with_metadata(planted(3000, (0.08, 0.1)))


@pytest.fixture(scope="session")
def validate(api):
    def validate(study, truth, size=500, **request):
        drawn = api.post(f"{study}/validations", size=size, **request)
        api.label(study, answers_for(truth, ids_of(drawn)), batch_id=drawn["batch_id"])
        return f"{study}/validations/{drawn['id']}"

    return validate


@pytest.fixture(scope="session")
def validation(api, news, validate):
    odd = {
        "twice": 2 * news["size"],
        "gaps": pl.when(pl.int_range(len(news)) % 10 > 0).then("size"),
        "typo": pl.when(pl.int_range(len(news)) > 0)
        .then(pl.col("size").cast(str))
        .otherwise(pl.lit("high")),
    }
    train(api, study := api.study(api.corpus(news.with_columns(**odd)), CONCEPTS), news, 200)
    return validate(study, news)
