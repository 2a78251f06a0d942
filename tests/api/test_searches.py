import polars as pl
import pytest

from tests.planted import planted
from tests.serving import Failed, ids_of

HOUSING = {"name": "Housing", "definition": "Rents, house prices and homelessness."}
HOME_WORDS = ("rent", "hous", "home", "flat", "evict", "landlord", "mortgage", "shelter", "tent")


def about_homes(answer):
    texts = [item["text"].lower() for item in answer["items"]]
    return sum(any(word in text for word in HOME_WORDS) for text in texts)


@pytest.fixture
def housing(api, headlines):
    return api.study(headlines, [HOUSING, "Sport"])


def test_a_search_and_its_reads_are_recorded(api, housing):
    search = api.post(f"{housing}/searches", keywords="rent*, hous*", concept="housing", size=3)
    assert (search["matches"], len(search["items"])) == (4, 3)
    first, second, _ = ids_of(search)
    answers = {first: {"Housing": "yes"}, second: {"Housing": "no"}}
    api.label(housing, {second: {"Housing": "yes"}}, search_id=search["id"])
    api.label(housing, answers, search_id=search["id"])
    [record] = api.get(f"{housing}/searches")["items"]
    assert (record["request"]["keywords"], record["read"], record["found"]) == (
        "rent*, hous*",
        2,
        1,
    )
    assert api.table(f"{housing}/labels")["concept"].to_list() == ["Housing", "Housing"]
    again = api.post(f"{housing}/searches", keywords="rent*, hous*", concept="Housing")
    assert len(again["items"]) == 2
    assert not {first, second} & set(ids_of(again))


def test_meaning_finds_texts_without_the_words(api, housing):
    search = api.post(f"{housing}/searches", meaning="a football victory", size=3)
    assert "Rovers win the derby in extra time" in [item["text"] for item in search["items"]]


def test_more_like_this_leaves_out_the_document_itself(api, housing):
    [rent] = ids_of(api.post(f"{housing}/searches", keywords="tenants"))
    search = api.post(f"{housing}/searches", like=[rent], size=4)
    assert rent not in ids_of(search)
    assert about_homes(search) >= 2


def test_a_definition_alone_starts_a_search_and_a_batch(api, housing):
    assert about_homes(api.post(f"{housing}/searches", concept="Housing", size=5)) >= 4
    assert about_homes(api.post(f"{housing}/batches", size=5, concepts=["Housing"])) >= 4
    with pytest.raises(Failed, match="No concept has an example"):
        api.get(f"{housing}/predictions")


def test_a_pasted_example_trains_and_new_texts_are_classified(api, housing):
    example = {"text": "Families priced out as rents climb", "answers": {"Housing": "yes"}}
    api.post(f"{housing}/examples", examples=[example])
    assert api.table(f"{housing}/training-set").rows() == [
        (None, 1, example["text"], "Housing", True)
    ]
    texts = ["Rents soar and families are priced out", "A violinist plays Bach"]
    items = api.post(f"{housing}/predictions", texts=texts)["items"]
    assert [item["predicted"] for item in items] == [True, None, False, None]
    assert len(api.table(f"{housing}/predictions")) == 2 * 120


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ({"outlet": "post"}, [0, 2]),
        ({"OUTLET": ["Times", "Sun"]}, [1]),
        ({"n": 2}, [1]),
        ({"n": {"min": 1.6}}, [1, 2]),
        ({"day": "2024-01-31"}, [0]),
        ({"day": "2024-02"}, [1]),
        ({"day": {"max": "2024-02"}}, [0, 1]),
        ({"day": {"min": "2024-02-01", "max": "2024-12-31"}, "outlet": "Post"}, [2]),
        ({"outlet": "' OR 1=1 --"}, []),
    ],
)
def test_metadata_filters_read_each_files_own_spelling(api, dated, where, rows):
    assert sorted(ids_of(api.post(f"{dated}/searches", where=where))) == [
        f"0-0000{k}" for k in rows
    ]


@pytest.fixture(scope="module")
def dated(api):
    table = planted(3).with_columns(
        outlet=pl.Series(["Post", "Times", "POST"]),
        n=pl.Series(["1,5", "2,0", "2.5"]),
        day=pl.Series(["31.01.2024", "01.02.2024", "2024-03-04"]),
    )
    corpus = api.corpus(table[:2])
    api.upload(corpus, table[2:], vector_column="vector")
    return api.study(corpus, ["x"])


def test_an_unknown_column_is_refused_with_the_known_ones(api, dated):
    with pytest.raises(Failed, match=r'no column "paper".*"outlet"'):
        api.post(f"{dated}/batches", size=1, where={"paper": "Post"})
