"""The further header rows of survey platforms' exports."""

import re
from collections.abc import Sequence

from nucleate.files.table import Row, name_key

QUALTRICS_DATES = {"startdate", "enddate", "recordeddate"}
RESPONDENT = {"respondent id", "respondentid", "respondent_id"}
FILLED_BY_SURVEYMONKEY = {"collectorid", "startdate", "enddate", "datecreated"}


def opens_surveymonkey(cells: Sequence[str]) -> bool:
    return name_key(cells[0]) in RESPONDENT


def survey_header(columns: list[str], below: Sequence[Row]) -> tuple[list[str], int, str | None]:
    """The columns' names, how many of the rows below belong to the header, and a note."""
    if not below:
        return columns, 0, None
    second, third = below[0][1], below[1][1] if len(below) > 1 else []
    if _has_import_ids(third):
        return columns, 2, "The two further header rows of a Qualtrics export were left out."
    if _has_import_ids(second) or _has_qualtrics_questions(columns, second, third):
        return columns, 1, "The second header row of a Qualtrics export was left out."
    if _has_surveymonkey_choices(columns, second):
        note = "The second header row of a SurveyMonkey export was left out."
        return _with_choices(columns, second), 1, note
    return columns, 0, None


def _has_import_ids(cells: Sequence[str]) -> bool:
    return any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in cells)


def _has_qualtrics_questions(
    columns: Sequence[str], second: Sequence[str], third: Sequence[str]
) -> bool:
    """Words stand where every respondent has an id or a date, in whatever language."""
    signs = []
    for name, label, value in zip(map(name_key, columns), second, third, strict=False):
        is_words = bool(re.fullmatch(r"\D{3,}", label)) and not label.startswith("R_")
        if name in ("responseid", "v1") and value.startswith("R_"):
            return is_words
        if name in QUALTRICS_DATES and re.search(r"\d", value):
            signs.append(is_words)
    repeated = sum(_bare(a) == _bare(b) != "" for a, b in zip(columns, second, strict=False))
    return bool(signs) and all(signs) and (repeated > 0 or len(signs) > 2)


def _has_surveymonkey_choices(columns: Sequence[str], second: Sequence[str]) -> bool:
    if second[0].strip():
        return False
    own = [c for n, c in zip(columns, second, strict=False) if _bare(n) in FILLED_BY_SURVEYMONKEY]
    is_blank = opens_surveymonkey(columns) and bool(own) and not any(own)
    return is_blank or "open-ended response" in map(name_key, second)


def _with_choices(columns: Sequence[str], second: Sequence[str]) -> list[str]:
    """A question with several answers names only the first of its columns."""
    names, question = [], ""
    for name, choice in zip(columns, [*second, *[""] * len(columns)], strict=False):
        question = name.strip() or question
        names.append(name if name.strip() or not choice.strip() else f"{question} - {choice}")
    return names


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
