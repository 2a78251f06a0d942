"""Renaming. Nothing but the name changes."""

from litestar import put
from litestar.params import FromPath, JSONBody

from nucleate.api.access import Caller, routes_in
from nucleate.store.corpora import Corpus, update_corpus
from nucleate.studies.requests import Body, Name
from nucleate.studies.study import Study, set_name


class NewName(Body):
    name: Name


@put("/corpora/{corpus_id:str}/name", sync_to_thread=True)
def rename_corpus(call: Caller, corpus_id: FromPath[str], data: JSONBody[NewName]) -> Corpus:
    with call.write() as tx:
        update_corpus(tx, call.corpus(tx, corpus_id).id, name=data.name)
        return call.corpus(tx, corpus_id)


@put("/studies/{study_id:str}/name", sync_to_thread=True)
def rename_study(call: Caller, study_id: FromPath[str], data: JSONBody[NewName]) -> Study:
    with call.write() as tx:
        set_name(tx, call.study(tx, study_id), data.name)
        return call.study(tx, study_id)


router = routes_in(globals(), "", "names")
