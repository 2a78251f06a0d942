"""The page in other browsers and programs, over HTTPS, and on a first start."""

import io
import os
import pty
import re
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import polars as pl
from playwright.sync_api import expect

from tests.browser.driving import (
    choose,
    code,
    coders_link,
    fill,
    go,
    inspect,
    press,
    saved,
    says,
)
from tests.browser.firefox import firefox
from tests.certificates import self_signed
from tests.coding.sheets import rows_of
from tests.coding.sheets import saved as with_rows
from tests.coding.team import current, team
from tests.planted import CONCEPTS, answers_for, planted
from tests.servers import program, until
from tests.serving import NUCLEATE, free_port, ids_of, serving

ENTER = "\ue007"


def test_a_stranger_is_asked_to_sign_in_and_the_docs_page_works(api, open_page):
    page = open_page(f"{api.url}/#token=wrong")
    expect(page.get_by_role("alert").first).to_contain_text("not valid")
    inspect(page, "sign-in")
    page.get_by_label("Link or token").fill(f"{api.url}/#token={api.token}")
    press(page, "Sign in")
    expect(page.get_by_role("heading", name="Your studies")).to_be_visible()
    page.goto(f"{api.url}/docs")
    page.get_by_text("GetOwnAccount").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"administrator"')


def test_a_coder_works_in_firefox(api, study, documents, tmp_path):
    [coder] = team(api, study, documents, 1)
    batch = api.post(f"{study}/batches", size=10)
    with firefox(tmp_path) as tab:

        def text():
            return until(lambda: tab.value("document.querySelector('article .text')?.textContent"))

        tab.open(coders_link(api, coder, study))
        first = text()
        tab.type(f"yyzcodd{ENTER}")
        assert text() == first
        for _ in range(10):
            tab.type(["y" if coder.truth[text()] == name else "n" for name in CONCEPTS])
        until(lambda: "All answers are saved. 0 texts left" in tab.value("document.body.innerText"))
    labels, right = current(api, study), answers_for(documents, ids_of(batch))
    assert {k: {name: labels[k, name] for name in CONCEPTS} for k in right} == right
    assert [one["comment"] for one in api.get(f"{study}/comments")["items"]] == ["odd"]


def test_the_first_starts_link_signs_in_over_https_and_invites_a_coder(open_page, tmp_path):
    certificate, key = self_signed(tmp_path)
    ours, theirs = pty.openpty()
    command = [NUCLEATE, "serve", "--data-dir", tmp_path / "data", "--port", str(free_port())]
    command += ["--example", "--tls-cert", certificate, "--tls-key", key]
    process = subprocess.Popen(command, stdout=theirs)
    try:
        with os.fdopen(ours) as terminal:
            link = re.search(
                r"https://\S+#token=\S+", "".join(terminal.readline() for _ in range(4))
            )[0]
            lead = open_page(link, ignore_https_errors=True)
            lead.get_by_role("listitem").first.get_by_role("link").press("Enter")
            go(lead, "Team")
            fill(lead, {"A new coder's name": "Remote"})
            press(lead, "Invite")
            invitation = lead.get_by_label("Link for Remote").input_value()
            go(lead, "Coding")
            press(lead, "Draw a batch")
            says(lead, "40 answers to go")
            assert invitation.startswith("https://")
            code(open_page(invitation, ignore_https_errors=True), lambda _: "0", 3)
            says(lead, "37 answers to go")
    finally:
        process.terminate()
        process.wait(20)
        os.close(theirs)


def test_a_first_download_that_is_slow_and_then_fails_is_explained(visit, tmp_path):
    asked, gives_up = threading.Event(), threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.set()
            gives_up.wait(60)
            self.send_error(404)

    hub = HTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=hub.serve_forever, daemon=True).start()
    fresh = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
    }
    with hub, serving(tmp_path / "data", **fresh) as server:
        page = visit("new", server=server)
        choose(page, "A file of texts", "news.csv", "id,text\n1,Rents are rising in the city.\n")
        press(page, "Import")
        says(page, "downloads an encoder")
        until(lambda: page.wait_for_timeout(50) or asked.is_set())
        inspect(page, "downloading")
        gives_up.set()
        expect(page.get_by_role("alert")).to_contain_text("could not be downloaded")
        inspect(page, "download-failed")
        assert server.get("/v1/corpora")["items"] == []
        asked.clear()
        press(page, "Import")
        until(lambda: page.wait_for_timeout(50) or asked.is_set())
        hub.shutdown()


def test_long_articles_go_out_in_a_workbook_and_come_back_from_libreoffice(api, visit, tmp_path):
    documents = planted(4).with_columns(
        text=(pl.col("text") + " ").repeat_by(150).list.join("") + "End."
    )
    study = api.study(api.corpus(documents), CONCEPTS)
    team(api, study, documents, 1)
    api.post(f"{study}/batches", size=4, strategy="random")
    page = visit(study, "coding")
    with zipfile.ZipFile(io.BytesIO(saved(page, "Download the workbooks"))) as files:
        [book] = map(files.read, files.namelist())
    assert max(len(row["text to code"]) for row in rows_of(book)) < 2_400
    filled = [
        row | {"Red": "Yes", "Blue": "no"} if row["text to code"].endswith("End.") else row
        for row in rows_of(book)
    ]
    (tmp_path / "sheet.xlsx").write_bytes(with_rows(book, filled))
    convert = [program("soffice"), f"-env:UserInstallation=file://{tmp_path}/profile", "--headless"]
    subprocess.run([*convert, "--convert-to", "ods", "sheet.xlsx"], cwd=tmp_path, check=True)
    page.get_by_label("A returned workbook").set_input_files(tmp_path / "sheet.ods")
    press(page, "Take its answers")
    says(page, "4 texts answered, 4 of them new")
    says(page.get_by_role("table", name="Batches"), "Done")
    inspect(page, "workbook")
    assert {current(api, study)[k, "Red"] for k in documents["id"]} == {"yes"}
