"""What exports of news archives share."""

import re
from contextlib import suppress
from datetime import date

MONTH, WEEKDAY = r"[^\W\d]{3,10}\.?", r"(?:[^\W\d]{3,12}(?:-feira)?,? )?"
DAY = re.compile(
    rf"{WEEKDAY}({MONTH} \d\d?,? \d{{4}}|\d\d?(?:\.|er)? (?:de )?{MONTH},? (?:de )?\d{{4}}"
    r"|\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})\b"
)


def day_of(line: str) -> str:
    """Without weekday and time, which differ in spelling from one outlet to the next."""
    if not (day := DAY.match(line)):
        return line
    for spelling in ("%B %d %Y", "%d %B %Y", "%b %d %Y", "%d %b %Y"):
        with suppress(ValueError):
            return date.strptime(re.sub(r"[.,]", "", day[1]), spelling).isoformat()
    return day[1]
