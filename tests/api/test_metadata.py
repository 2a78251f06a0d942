import io
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import polars as pl
import pytest
from sqlalchemy import NullPool, create_engine

from nucleate.store.corpora import get_corpus
from nucleate.store.documents import open_documents
from nucleate.store.folder import Folder
from nucleate.store.tables import jobs
from tests.planted import nucleus, planted
from tests.serving import Failed, serving

LEANINGS = "outlet,leaning\nPOST,left\nSun,right\nMail,right\n"


def news(ids=("007", "7", "a", "b"), outlets=("Post", "Sun", "Times", None), **more):
    columns = {"id": ids, "text": [f"Text {k}. And more." for k in ids], "outlet": outlets}
    return pl.DataFrame(columns | more).with_columns(vector=pl.lit("1 2"))


@pytest.fixture
def small(api):
    return api.corpus(news())


def join(api, corpus, content, name="more.csv", key=None, **options):
    files = {"file": (name, content.encode() if isinstance(content, str) else content)}
    request = {"files": files, "data": options, "headers": {"Idempotency-Key": key} if key else {}}
    return api.call("POST", f"{corpus}/metadata-imports", **request).json()


def column(api, corpus, name):
    return api.table(f"{corpus}/documents")[name].to_list()


def column_then(api, corpus, name, moment):
    with create_engine(f"sqlite:///{api.folder}/nucleate.db", poolclass=NullPool).connect() as tx:
        documents = open_documents(tx, Folder(api.folder), get_corpus(tx, corpus.split("/")[-1]))
    return [part.to_list() for part in documents.column_by_import(name, moment)]


def files_of(api, corpus):
    return sorted((api.folder / "corpora" / corpus.split("/")[-1]).glob("metadata/*"))


def test_a_join_by_id_is_exact_and_says_what_it_left(api, small):
    content = "document_id;party\n007;Greens\nA;Labour\n;Nobody\n007;Greens\n"
    preview = join(api, small, content, preview="true")
    assert (preview["id"], api.get(small)["columns"]) == (None, ["outlet"])
    made = join(api, small, content)
    assert made["effect"] == preview["effect"]
    assert [made["effect"][k] for k in ("matched", "unmatched", "unknown_keys")] == [1, 3, 1]
    no_key, unknown, left = made["effect"]["notes"]
    assert "line 4" in no_key and '"A"' in unknown and '"7", "a", "b"' in left
    assert column(api, small, "party") == ["Greens", None, None, None]
    assert api.get(f"{small}/metadata-imports")["items"] == [made]


def test_a_join_by_outlet_reaches_filters_and_appended_documents(api, small):
    join(api, small, LEANINGS, by="Outlet")
    later = news(["c", "d", "e"], ["Mail", "Sun", "Post"], Leaning=[None, "centre", None])
    api.upload(small, later, vector_column="vector")
    assert column(api, small, "leaning") == ["left", "right", None, None, "right", "centre", "left"]
    found = api.post(f"{api.study(small, ['Red'])}/searches", where={"leaning": "right"})
    assert {item["document_id"] for item in found["items"]} == {"7", "c"}


def test_recoding_must_be_asked_for_and_keeps_the_past(api, small):
    start = datetime.now(UTC)
    first = datetime.fromisoformat(join(api, small, LEANINGS, by="outlet")["created_at"])
    recoding = "id,LEANING\n007,\n7,far right\na,centre\n"
    with pytest.raises(Failed, match=r'change or clear 2 values of the column "leaning".*replace'):
        join(api, small, recoding)
    assert join(api, small, recoding, replace="true")["effect"]["columns"] == [
        {"column": "leaning", "new": False, "filled": 1, "changed": 1, "cleared": 1}
    ]
    api.upload(small, news(["c"], ["Sun"]), vector_column="vector")
    assert [column_then(api, small, "leaning", moment) for moment in (start, first, None)] == [
        [[None] * 4, [None]],
        [["left", "right", None, None], ["right"]],
        [[None, "far right", "centre", None], ["right"]],
    ]


def test_a_column_is_recoded_by_its_own_values_once_however_often_that_is_retried(api, small):
    options = {"by": "outlet", "id_column": "old", "replace": "true", "key": "recode"}
    first, again = (join(api, small, "old,outlet\nPost,The Post\n", **options) for _ in range(2))
    assert (first, len(files_of(api, small))) == (again, 1)
    api.upload(small, news(["c"], ["post"]), vector_column="vector")
    assert column(api, small, "outlet") == ["The Post", "Sun", "Times", None, "The Post"]


def test_other_formats_and_chosen_columns(api, small):
    news(reach=[1, 2, 3, None]).write_parquet(buffer := io.BytesIO())
    join(api, small, buffer.getvalue(), "a.parquet", columns="reach")
    join(api, small, '{"id": "b", "paid": true}\n', "a.jsonl")
    last = api.table(f"{small}/documents").drop("id", "text", "outlet")
    assert last.to_dict(as_series=False) == {
        "reach": ["1", "2", "3", None],
        "paid": [None, None, None, "true"],
    }


def test_a_refused_file_changes_nothing(api, small):
    for content, options, message in [
        ("id,text\n7,New\n", {}, "would replace the documents' text"),
        ("outlet,ID\nSun,1\n", {"by": "outlet"}, "would replace the documents' id"),
        ("outlet,x\nSun,1\nsun,2\n", {"by": "outlet"}, "different values in line 2 and line 3"),
        ("id,x\n8,1\n", {}, 'No key of the file.*has "8", and the corpus "007"'),
        ("id,x\n1.23E+18,1\n", {}, "rounded number"),
        ("id,x,X\n7,1,2\n", {}, "same name"),
        ("id,^a$\n7,1\n", {}, "cannot be named"),
        ("id\n7\n", {}, "no column beside its keys"),
        ("id,x\n", {}, "holds no keys"),
        ("key,x\n7,1\n", {}, 'no column "id".*id_column'),
        ("id,x\n7,1\n", {"by": "party"}, 'corpus has no column "party"'),
        ("id,x\n7,1\n", {"columns": "y"}, 'no column "y"'),
    ]:
        with pytest.raises(Failed, match=message):
            join(api, small, content, **options)
    assert (api.get(small)["columns"], files_of(api, small)) == (["outlet"], [])


def test_a_backup_holds_the_metadata_a_damaged_file_is_named_and_deleting_erases_it(
    api, small, tmp_path
):
    join(api, small, LEANINGS, by="outlet")
    assert api.command("backup", tmp_path / "all.zip").returncode == 0
    assert api.command("restore", tmp_path / "all.zip", folder=tmp_path / "new").returncode == 0
    restored = SimpleNamespace(folder=tmp_path / "new")
    assert column_then(restored, small, "leaning", None) == [["left", "right", None, None]]
    [path] = files_of(api, small)
    path.with_name("cut").write_bytes(path.read_bytes()[:50])
    path.with_name("cut").replace(path)
    assert f"{path} is missing or damaged" in api.command("backup", tmp_path / "b.zip").stderr
    api.call("DELETE", small, params={"name": "Corpus"})
    assert files_of(api, small) == []


def test_a_study_does_not_move_to_where_its_validations_groups_differ(api):
    documents = planted(80, shares=(0.3, 0.3))
    old, new = api.corpus(documents), api.corpus(documents)
    join(api, old, "year,era\n2000,a\n2001,a\n2002,b\n2003,b\n", by="year")
    api.label(study := api.study(old, ["Red", "Blue"]), nucleus(documents))
    api.post(f"{study}/validations", size=40, by="era")
    with pytest.raises(Failed, match='Validation 1 was drawn by "era"'):
        api.call("PUT", f"{study}/corpus", json={"corpus_id": new.split("/")[-1]})


def test_a_join_waits_for_a_validation_that_is_being_drawn(api, small):
    study_id = api.study(small, ["Red"]).split("/")[-1]
    job = {"lab": "any", "kind": "DrawValidation", "lane": "any", "payload": {}, "lease": "held"}
    job |= {"state": "running", "leased_until": datetime.now(UTC) + timedelta(hours=1)}
    engine = create_engine(f"sqlite:///{api.folder}/nucleate.db", poolclass=NullPool)
    with engine.begin() as tx:
        tx.execute(jobs.insert().values(subject=study_id, **job))
    with pytest.raises(Failed, match="is being drawn"):
        join(api, small, LEANINGS, by="outlet")
    with engine.begin() as tx:
        tx.execute(jobs.delete().filter_by(subject=study_id))
    assert join(api, small, LEANINGS, by="outlet")["effect"]["matched"] == 2


def test_metadata_counts_towards_a_labs_room(tmp_path):
    with serving(tmp_path / "data", NUCLEATE_LAB_GIGABYTES="0.01") as server:
        corpus = server.corpus(news())
        rows = "".join(f"{k},{'x' * 1_000}\n" for k in range(6_000))
        join(server, corpus, f"id,first\n{rows}")
        with pytest.raises(Failed, match=r"may store 0\.01 GB"):
            join(server, corpus, f"id,second\n{rows}")
        assert len(files_of(server, corpus)) == 1


def test_units_and_copies_have_the_metadata_of_before_and_after(api):
    def made(path, **body):
        return f"/v1/corpora/{api.post(path, **body)['id']}"

    articles = api.corpus(news(["1", "2"], ["Post", "Sun"]).drop("vector"))
    first = datetime.fromisoformat(join(api, articles, LEANINGS, by="outlet")["created_at"])
    units = made(f"{articles}/units", unit="sentence")
    assert column(api, units, "leaning") == ["left", "left", "right", "right"]
    join(api, articles, "id,leaning,desk\n2,centre,home\n", replace="true")
    join(api, units, "id,desk\n1#2,sport\n")
    assert column(api, units, "leaning") == ["left", "left", "centre", "centre"]
    assert column(api, units, "desk") == [None, "sport", "home", "home"]
    assert column_then(api, units, "leaning", first) == [["left", "left", "right", "right"]]
    with pytest.raises(Failed, match="ties the units to their documents"):
        join(api, units, "id,parent_id\n1#1,2\n", replace="true")
    copy = made(f"{articles}/encodings", encoder=api.get(articles)["encoder"])
    assert column(api, copy, "leaning") == ["left", "centre"]
    assert column_then(api, copy, "leaning", first) == [["left", "right"]]
