import pytest

from tests.coding.team import current, team
from tests.serving import Failed, ids_of


def answers(api, study, coder):
    return api.table(f"{study}/coders-answers").filter(coder=coder.name)


def test_a_coder_takes_back_only_their_own_answer_and_gets_the_item_again(api, study, documents):
    one, other = team(api, study, documents, 2)
    before = current(api, study)
    batch = api.post(f"{study}/batches", size=1)
    [item] = one.next()
    one.answer(item)
    one.answer(item, Red="unsure")
    with pytest.raises(Failed, match="no item of yours"):
        other.client.post(f"{study}/retractions", key=item["key"])
    stored = [one.client.post(f"{study}/retractions", key=item["key"])["stored"] for _ in range(2)]
    assert stored == [4, 0]
    assert current(api, study) == before
    assert api.get(f"{study}/batches/{batch['id']}")["waiting"] == 1
    assert (other.next(), one.next()) == ([], [item])
    one.answer(item)
    assert len(answers(api, study, one)) == 2


def test_a_retraction_in_a_validation_takes_the_answer_out_of_its_estimates(api, study, documents):
    [coder] = team(api, study, documents, 1)
    validation = api.post(f"{study}/validations", size=20, double_coding=False)
    url = f"{study}/validations/{validation['id']}/estimates"
    [item] = coder.next()
    coder.work()
    assert answers(api, study, coder)["validation_id"].to_list() == [validation["id"]] * 40
    coder.client.post(f"{study}/retractions", key=item["key"])
    assert api.get(url)["items"][0]["answers"]["unreturned"] == 1
    assert coder.work() == 1
    assert api.get(url)["items"][0]["answers"]["unreturned"] == 0


def test_released_items_go_to_others_unless_they_were_given_by_name(api, study, documents):
    one, other = team(api, study, documents, 2)
    api.post(f"{study}/batches", size=2, coders=[one.name])
    api.post(f"{study}/batches", size=3)
    held = one.next(10)
    assert (len(held), other.next(10)) == (5, [])
    one.client.call("POST", f"{study}/assignments/release")
    assert len(other.next(10)) == 3
    assert one.answer(held[-1])["stored"] == 2  # late, and still taken


def test_a_decision_is_listed_and_is_no_coders_answer(api, study, documents):
    batch = api.post(f"{study}/batches", size=1)
    [id_] = ids_of(batch)
    for coder, answer in [("One", "yes"), ("Two", "no")]:
        api.label(study, {id_: {"Red": answer}}, coder, batch_id=batch["id"])
    api.post(f"{study}/adjudications", decisions=[{"document_id": id_, "answers": {"Red": "yes"}}])
    [decided] = api.get(f"{study}/adjudications")["items"]
    assert (decided["document_id"], decided["answers"]) == (id_, {"Red": "yes"})
    own = api.table(f"{study}/coders-answers").filter(document_id=id_)
    assert own["coder", "answer"].rows() == [("One", "yes"), ("Two", "no")]
    api.post(f"{study}/withdrawals", entries=decided["entries"])
    assert api.get(f"{study}/adjudications")["items"] == []
    assert ids_of(api.get(f"{study}/disputes")) == [id_]


@pytest.mark.parametrize("overlap", [0, 1])
def test_a_coder_who_left_gets_back_what_nobody_answered(api, study, documents, overlap):
    one, other = team(api, study, documents, 2)
    batch = api.post(f"{study}/batches", size=6, overlap=overlap)
    for coder in (one, other):
        coder.next(6)
        coder.client.call("POST", f"{study}/assignments/release")
    assert (one.work(), other.work()) == (6, 6 * overlap)
    assert api.get(f"{study}/batches/{batch['id']}")["waiting"] == 0


def test_a_lone_coder_gets_what_they_had_loaded_of_a_reopened_batch(api, study, documents):
    [coder] = team(api, study, documents, 1)
    batch = api.post(f"{study}/batches", size=3)
    coder.next(3)
    for change in ("release", "reopen"):
        api.post(f"{study}/batches/{batch['id']}/{change}")
    assert coder.work() == 3
