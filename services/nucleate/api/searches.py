"""Searches for the nucleus."""

from functools import partial

from litestar import Router, get, post
from litestar.concurrency import sync_to_thread
from litestar.params import FromPath, JSONBody

from nucleate.api.access import Caller
from nucleate.api.context import Call
from nucleate.api.jobs import MAY_DEFER
from nucleate.api.pages import Page, Paging
from nucleate.jobs.payloads import SearchByMeaning
from nucleate.store.database import from_row
from nucleate.studies import searches
from nucleate.studies.requests import NewSearch
from nucleate.studies.searches import Search, SearchRecord


@post("/", opt=MAY_DEFER)
async def search(call: Caller, study_id: FromPath[str], data: JSONBody[NewSearch]) -> Search:
    """Search by keywords, by meaning, for more like some documents, or from a concept."""
    if data.keywords or not (data.meaning or data.like or data.concept):
        search_id = await sync_to_thread(_by_keywords, call, study_id, data)
    else:
        job = SearchByMeaning(subject=study_id, request=data, asked_by=call.account.name)
        search_id = (await call.run(job))["id"]
    read = partial(searches.get_search, search_id=search_id)
    return await sync_to_thread(call.of_study, study_id, read)


@get("/", sync_to_thread=True)
def list_searches(call: Caller, study_id: FromPath[str], window: Paging) -> Page[SearchRecord]:
    with call.read() as tx:
        own = searches.SEARCHES.filter_by(study_id=call.study(tx, study_id).id)
        return window.of(tx, own, partial(from_row, SearchRecord))


@get("/{search_id:str}", sync_to_thread=True)
def get_search(call: Caller, study_id: FromPath[str], search_id: FromPath[str]) -> Search:
    return call.of_study(study_id, partial(searches.get_search, search_id=search_id))


def _by_keywords(call: Call, study_id: str, request: NewSearch) -> str:
    found = call.of_study(study_id, partial(searches.by_keywords, request=request))
    name = call.account.name
    return call.once(
        request,
        lambda tx: searches.record_search(tx, call.study(tx, study_id), name, request, found),
    )


router = Router(
    "/studies/{study_id:str}/searches",
    route_handlers=[search, list_searches, get_search],
    tags=["searches"],
)
