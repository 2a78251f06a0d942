"""Searches for the nucleus."""

from functools import partial
from typing import Annotated

from litestar import get, post
from litestar.concurrency import sync_to_thread
from litestar.params import FromPath, JSONBody, QueryParameter

from nucleate.api.access import Caller, routes_in
from nucleate.api.context import Call
from nucleate.api.jobs import MAY_DEFER
from nucleate.api.pages import Page, Paging
from nucleate.searching import searches
from nucleate.searching.searches import MarkedHit, Search, SearchRecord
from nucleate.studies.requests import MAX_TEXTS, NewSearch
from nucleate.tasks.payloads import SearchByMeaning


@post("/", opt=MAY_DEFER)
async def search(
    call: Caller,
    study_id: FromPath[str],
    data: JSONBody[NewSearch],
    limit: Annotated[
        int | None,
        QueryParameter(ge=0, le=MAX_TEXTS, description="Of the hits to give now; `/hits` has all."),
    ] = None,
) -> Search:
    """Search by keywords, by meaning, for more like some documents, or from a concept."""
    if data.keywords or not (data.meaning or data.like or data.concept):
        search_id = await sync_to_thread(_by_keywords, call, study_id, data)
    else:
        job = SearchByMeaning(subject=study_id, request=data, asked_by=call.account.name)
        search_id = (await call.run(job))["id"]
    read = partial(searches.get_search, search_id=search_id, most=limit)
    return await sync_to_thread(call.of_study, study_id, read)


@get("/", sync_to_thread=True)
def list_searches(call: Caller, study_id: FromPath[str], window: Paging) -> Page[SearchRecord]:
    with call.read() as tx:
        own = searches.searches_of(study := call.study(tx, study_id))
        return window.of_all(tx, own, partial(searches.search_records, tx, study))


@get("/{search_id:str}", sync_to_thread=True)
def get_search(call: Caller, study_id: FromPath[str], search_id: FromPath[str]) -> Search:
    return call.of_study(study_id, partial(searches.get_search, search_id=search_id))


@get("/{search_id:str}/hits", sync_to_thread=True)
def list_hits(
    call: Caller, study_id: FromPath[str], search_id: FromPath[str], window: Paging
) -> Page[MarkedHit]:
    """A search's hits in pages, which stay the same as they are labelled."""
    with call.read() as tx:
        study = call.study(tx, study_id)
        show = partial(searches.marked, tx, study, call.documents(tx, study.corpus_id))
        return window.of_table(searches.hits_of(tx, study, search_id), show)


def _by_keywords(call: Call, study_id: str, request: NewSearch) -> str:
    found = call.of_study(study_id, partial(searches.by_keywords, request=request))
    name = call.account.name
    return call.once(
        request,
        lambda tx: searches.record_search(tx, call.study(tx, study_id), name, request, found),
    )


router = routes_in(globals(), "/studies/{study_id:str}/searches", "searches")
