import pytest

from tests.planted import CONCEPTS
from tests.serving import Failed

A, B = "0-00001", "0-00002"


@pytest.fixture
def blank(api, corpus):
    return api.study(corpus, CONCEPTS)


def current(api, study):
    return {
        (d, c): a
        for d, c, a in api.table(f"{study}/labels")["document_id", "concept", "answer"].rows()
    }


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"nowhere": {"Red": "no"}}, 'no document "nowhere"'),
        ({B: {"Green": "no"}}, 'no concept "Green"'),
        ({B: {"Red": "maybe"}}, "not valid"),
    ],
)
def test_all_labels_are_stored_or_none(api, blank, second, message):
    with pytest.raises(Failed, match=message):
        api.label(blank, {A: {"Red": "yes"}} | second)
    assert api.table(f"{blank}/label-log").is_empty()


def test_a_correction_is_a_further_entry(api, blank):
    for answer in ("yes", "no"):
        api.label(blank, {A: {"Red": answer}})
    log = api.table(f"{blank}/label-log")["number", "answer", "coder", "origin"]
    assert log.rows() == [
        (1, "yes", "administrator", "expert"),
        (2, "no", "administrator", "expert"),
    ]
    assert current(api, blank) == {(A, "Red"): "no"}


def test_the_majority_decides_and_a_tie_does_not_train(api, blank):
    api.label(blank, {A: {"Red": "yes"}, B: {"Red": "yes", "Blue": "skipped"}}, "coder 1")
    api.label(blank, {A: {"Red": "no"}, B: {"Red": "no"}}, "coder 2")
    api.label(blank, {A: {"Red": "yes"}}, "coder 3")
    assert current(api, blank) == {(A, "Red"): "yes", (B, "Red"): "unsure", (B, "Blue"): "skipped"}
    assert api.table(f"{blank}/training-set")["document_id"].to_list() == [A]


def test_in_an_exclusive_study_one_yes_means_no_for_the_rest(api, corpus):
    study = api.study(corpus, CONCEPTS, exclusive=True)
    api.label(study, {A: {"Red": "yes"}, B: {"Red": "no"}})
    api.label(study, {A: {"Blue": "yes"}})
    assert current(api, study) == {(A, "Red"): "no", (A, "Blue"): "yes", (B, "Red"): "no"}
    with pytest.raises(Failed, match="more than one yes"):
        api.label(study, {B: {"Red": "yes", "Blue": "yes"}})


def test_a_label_cannot_claim_a_batch_that_does_not_hold_it(api, blank):
    batch = api.post(f"{blank}/batches", size=1, where={"id": A})
    with pytest.raises(Failed, match="does not hold"):
        api.label(blank, {B: {"Red": "no"}}, batch_id=batch["id"])
