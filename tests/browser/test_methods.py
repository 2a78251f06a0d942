import io
import re
import zipfile

import polars as pl
import transformers
from playwright.sync_api import expect

from tests.browser.driving import (
    answer_dialog,
    choose,
    fill,
    inspect,
    press,
    saved,
    says,
    unfold,
)
from tests.machines.stand_in import StandIn, text_of
from tests.planted import CONCEPTS, answers_for, nucleus
from tests.servers import until
from tests.training.test_tuning import tiny


def test_a_language_model_is_set_up_tried_and_assessed(api, corpus, documents, visit):
    study = api.study(corpus, CONCEPTS)
    api.label(study, nucleus(documents, 15))
    truth = dict(documents["text", "truth"].rows())

    def knowing(body):
        return [0.9 if truth.get(text_of(body)) == name else 0.1 for name in CONCEPTS]

    with StandIn(knowing) as server:
        page = visit(study, "machines")
        page.get_by_role("main").get_by_role("link", name="Administration").press("Enter")
        press(page, "Add a server")
        fill(page.get_by_role("dialog"), {"Name": "Our GPU", "Address": "http://gpu.invalid/v1"})
        press(page, "Add")
        says(page, "tick “Allow http to another computer”")
        inspect(page, "server")
        answer_dialog(page, "Add", {"Address": server.url})
        page.go_back()
        press(page, "Add a language model")
        inspect(page, "machine-settings")
        answer_dialog(
            page,
            "Add",
            {"Name": "Ours", "The model's name there": "small", "Instructions": "Tell the colour."},
        )
        press(page, "Read the prompt")
        says(page.get_by_role("dialog"), "Tell the colour.")
        press(page, "Close")
        fill(page, {"Labelled texts to send": 10})
        press(page, "Try it")
        says(page, "It differs from 0 of 20 labels")

        fill(page, {"At most texts": 200})
        press(page, "Plan the reading")
        says(page, re.compile(f"Up to 200 texts, .* go to {server.url}"))
        assert len(server.requests) == 10
        answer_dialog(page, "Send the texts")
        says(page, re.compile("Working|Waiting|It read"))
        page.reload()
        says(page, "It read 200 texts")
    press(page, "Does it help?")
    expect(page.get_by_role("table", name="Its use").get_by_text("Yes. ")).to_have_count(2)
    inspect(page, "machines")
    assert len(pl.read_csv(saved(page, "Download its answers"))) >= 400
    press(page, "Switch off")
    says(page, "It is switched off.")

    press(page, "Settings")
    answer_dialog(page, "Save", {"Server": "None: I bring its answers in a file"})
    choose(page, "A file of its answers", "scores.csv", "document_id,Red,Blue\n0-00001,0.2,0.9\n")
    press(page, "Take its answers")
    says(page, "2 answers stored.")
    press(page, "Delete")
    answer_dialog(page, "Delete the language model")
    until(lambda: not api.get(f"{study}/machines")["items"], 10)


def test_the_threshold_is_moved_and_a_transformer_is_tuned(api, documents, study, visit, tmp_path):
    def predicted():
        return api.table(f"{study}/predictions")["predicted"].sum()

    api.label(study, answers_for(documents, documents["id"][:100]))
    page, balanced = visit(study, "method"), predicted()
    fill(page, {"Threshold": "Much more recall"})
    press(page, "Save")
    says(page, "Saved.")
    assert predicted() > balanced

    unfold(page, "How it is trained")
    fill(
        page,
        {
            "Transformer": tiny(tmp_path, transformers.BertConfig)["model"],
            "Epochs": 1,
            "Learning rate": 5,
        },
    )
    press(page, "Fine-tune")
    expect(page.get_by_role("alert")).to_contain_text("“Learning rate”")
    fill(page, {"Learning rate": 0.01})
    press(page, "Fine-tune")
    expect(page.get_by_text("It is fine-tuned.")).to_be_visible(timeout=120_000)
    fill(page, {"Classifier": "Fine-tuned transformer"})
    press(page, "Save")
    until(lambda: api.get(study)["method"]["classifier"] == "tuned", 10)
    inspect(page, "method")
    assert zipfile.is_zipfile(io.BytesIO(saved(page, "Download")))


def test_a_study_moves_to_another_encoder(api, headlines, visit):
    study = api.study(headlines, ["Rent"])
    page = visit(study, "method")
    fill(page, {"Encoder": api.get(headlines)["encoder"], "Of a long text, read": "truncate"})
    press(page, "Prepare a copy")
    expect(page.get_by_text("The copy is ready.")).to_be_visible(timeout=120_000)
    press(page, "Move the study")
    says(page, "The study has moved")
    assert api.get(f"/v1/corpora/{api.get(study)['corpus_id']}")["pooling"] == "truncate"
