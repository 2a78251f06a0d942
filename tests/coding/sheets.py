"""Workbooks as a coder handles them."""

import io
import zipfile

import openpyxl

from tests.planted import CONCEPTS


def handed_out(api, study, **request):
    with zipfile.ZipFile(
        io.BytesIO(api.call("POST", f"{study}/sheets", json=request).content)
    ) as files:
        return {name: files.read(name) for name in files.namelist()}


def rows_of(content):
    header, *rows = openpyxl.load_workbook(io.BytesIO(content))["Texts"].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def filled(rows, documents):
    truth = dict(documents["text", "truth"].rows())
    return [
        row | {name: "yes" if truth[row["text to code"]] == name else "no" for name in CONCEPTS}
        for row in rows
    ]


def saved(content, rows):
    """The workbook with these rows in place of its own."""
    book = openpyxl.load_workbook(io.BytesIO(content))
    book["Texts"].delete_rows(2, book["Texts"].max_row)
    for number, row in enumerate(rows, 2):
        for column, value in enumerate(row.values(), 1):
            book["Texts"].cell(number, column, value).data_type = (
                "s" if isinstance(value, str) else "n"
            )
    book.save(file := io.BytesIO())
    return file.getvalue()


def send_back(api, study, content, name="sheet.xlsx"):
    return api.call("POST", f"{study}/returns", files={"file": (name, content)}).json()
