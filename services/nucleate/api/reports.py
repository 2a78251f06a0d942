"""Diagnostics, the report and the replication archive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from litestar import Response, get
from litestar.concurrency import sync_to_thread
from litestar.params import FromPath, QueryParameter
from litestar.response import Stream
from pydantic import TypeAdapter

from nucleate.api.access import Caller, routes_in
from nucleate.api.context import Call
from nucleate.api.jobs import MAY_DEFER
from nucleate.api.pages import download, zipped
from nucleate.jobs.table import latest_result
from nucleate.reports.archive import write_archive
from nucleate.reports.blocks import Block, as_html, as_markdown
from nucleate.reports.diagnostics import Diagnostics, inputs_of
from nucleate.reports.facts import Facts, gather
from nucleate.reports.report import report
from nucleate.studies.study import hash_key
from nucleate.tasks.payloads import Diagnose


@dataclass(frozen=True)
class HashKey:
    """In hexadecimal. Whoever has it and the texts can match them to the archive."""

    key: str


@get("/diagnostics", opt=MAY_DEFER)
async def get_diagnostics(call: Caller, study_id: FromPath[str]) -> Diagnostics:
    """For each concept: whether to go on, its rounds, and the bands of its `strata` batches."""
    return await _diagnostics(call, study_id)


@get("/report.html", media_type="text/html", opt=MAY_DEFER)
async def get_html_report(call: Caller, study_id: FromPath[str]) -> Response[str]:
    """One file, with its charts inside."""
    return Response(await _report(call, study_id, as_html), headers=download("report.html"))


@get("/report.md", media_type="text/markdown", opt=MAY_DEFER)
async def get_markdown_report(call: Caller, study_id: FromPath[str]) -> Response[str]:
    return Response(await _report(call, study_id, as_markdown), headers=download("report.md"))


@get("/archive.zip", media_type="application/zip", sync_to_thread=True)
def get_archive(
    call: Caller,
    study_id: FromPath[str],
    texts: Annotated[bool, QueryParameter(description="Include the documents' texts.")] = False,
    columns: Annotated[
        bool, QueryParameter(description="Include the metadata that kept analyses use.")
    ] = False,
) -> Stream:
    """Ids, labels, weights and scores, with a script that recomputes the estimates."""
    facts, key = _facts(call, study_id), _key(call, study_id)
    write = partial(
        write_archive, facts=facts, hash_key=key, with_texts=texts, with_columns=columns
    )
    return zipped(call.service.store.folder, "archive.zip", write)


@get("/archive-key", sync_to_thread=True)
def get_archive_key(call: Caller, study_id: FromPath[str]) -> HashKey:
    return HashKey(_key(call, study_id))


async def _diagnostics(call: Call, study_id: str) -> Diagnostics:
    def known() -> dict[str, Any] | None:
        with call.read() as tx:
            study = call.study(tx, study_id)
            result = latest_result(tx, study.id, Diagnose)
            is_current = result and result["inputs"] == inputs_of(
                study, call.corpus(tx, study.corpus_id)
            )
        return result if is_current else None

    result = await sync_to_thread(known) or await call.run(Diagnose(subject=study_id))
    return TypeAdapter(Diagnostics).validate_python(result)


async def _report(call: Call, study_id: str, write: Callable[[str, Sequence[Block]], str]) -> str:
    diagnostics = await _diagnostics(call, study_id)
    facts = await sync_to_thread(_facts, call, study_id)
    return await sync_to_thread(lambda: write(facts.study.name, list(report(facts, diagnostics))))


def _facts(call: Call, study_id: str) -> Facts:
    return call.of_study(study_id, partial(gather, folder=call.service.store.folder))


def _key(call: Call, study_id: str) -> str:
    with call.read() as tx:
        return hash_key(tx, call.study(tx, study_id))


router = routes_in(globals(), "/studies/{study_id:str}", "reports")
