"""Nexis's articles: those of its Word files, and the older ones of its text files."""

import re
from collections.abc import Iterable, Iterator, Sequence

from nucleate.files.news import DAY, day_of
from nucleate.files.table import Reading
from nucleate.problems import Refused

COUNTER = r"(?:\d+ of \d+ DOCUMENTS?|Do[ck]umento? \d+ (?:von|de|of|van|di) \d+)"
FIRST_LINE = rf"Download Request:|Ausgabeauftrag:|(.*\n){{0,30}}{COUNTER}\n"
ENDS = {"End of Document", "Ende des Dokuments", "Fin du document", "Fin del documento"}
BODIES = {"Body", "Textkörper", "Corps", "Cuerpo"}
FIELDS = {
    name.lower().replace("-", "_"): name
    for name in (
        *("Byline", "Section", "Length", "Dateline", "Highlight", "Language", "Graphic"),
        *("Load-Date", "Publication-Type", "Document-Type", "Journal-Code", "Subject"),
        *("Geographic", "Industry", "Organization", "Company", "Person"),
    )
}
TRANSLATED = {
    "autor": "byline",
    "auteur": "byline",
    "rubrik": "section",
    "rubrique": "section",
    "länge": "length",
    "longueur": "length",
    "sprache": "language",
    "langue": "language",
    "update": "load_date",
    "date_chargement": "load_date",
    "grafik": "graphic",
}
COLUMNS = ("outlet", "date", "headline", *FIELDS, "other")
OPENING = {"byline", "section", "length", "dateline", "highlight"}
COPYRIGHT = re.compile(r"Copyright\b|©")
COVER = re.compile(r"(Job Number|Client/Matter|Search Terms):")


def is_nexis(paragraphs: Sequence[str]) -> bool:
    return not ENDS.isdisjoint(paragraphs) and (
        not BODIES.isdisjoint(paragraphs) or any(_field(p)[0] == "length" for p in paragraphs)
    )


def is_list_of_results(paragraphs: Sequence[str]) -> bool:
    """The cover that comes as a file of its own beside a zip's articles."""
    return len({found[1] for p in paragraphs[:12] if (found := COVER.match(p))}) == 3


def word_articles(paragraphs: Sequence[str], reading: Reading) -> Iterator[dict[str, str]]:
    start = 0
    for stop, paragraph in enumerate(paragraphs):
        if paragraph in ENDS:
            yield _word_article(paragraphs[start:stop])
            start = stop + 1
            reading.advance(start / len(paragraphs))
    if not BODIES.isdisjoint(paragraphs[start:]):
        yield _word_article(paragraphs[start:])


def _word_article(paragraphs: Sequence[str]) -> dict[str, str]:
    start = next((k for k, p in enumerate(paragraphs) if p in BODIES), None)
    if start is None:
        start = _after_opening(paragraphs)
        head, rest = paragraphs[:start], paragraphs[start:]
    else:
        head, rest = paragraphs[:start], paragraphs[start + 1 :]
    head = [" ".join(paragraph.split()) for paragraph in head]
    stop = next((k for k, p in enumerate(head) if k > 1 and _field(p)[0] in OPENING), len(head))
    dated = [k for k in range(1, stop) if DAY.match(head[k])] or [
        k for k in range(1, stop) if re.search(r"\d{4}", head[k]) and not COPYRIGHT.match(head[k])
    ]
    plain = [k for k in range(stop) if not COPYRIGHT.match(head[k])]
    at = dated[-1] if dated else plain[-1] + 1 if plain else 0
    above = head[: max(0, at - 1)]
    found = {
        "headline": " ".join(above[-1:] if any(map(COVER.match, above)) else above),
        "outlet": head[at - 1] if at else "",
        "date": day_of(head[at]) if dated else "",
    }
    return _article(found, head[at + bool(dated) :], rest)


def text_articles(text: str, reading: Reading) -> Iterator[dict[str, str]]:
    _cover, *articles = re.split(rf"(?m)^[ \t\f\ufeff]*{COUNTER}[ \t]*$", text)
    if not articles:
        raise Refused("This Nexis export holds no article.", "Download the full documents.")
    for number, article in enumerate(articles, 1):
        paragraphs = [p for part in re.split(r"\n\s*\n", article) if (p := " ".join(part.split()))]
        at = next((k for k, p in enumerate(paragraphs[:5]) if k and DAY.match(p)), 1)
        start = max(at + 1, _after_opening(paragraphs))
        below = paragraphs[at + 1 : start] or paragraphs[at + 1 : (start := at + 2)]
        titles = next((k for k, p in enumerate(below) if _field(p)[0] in OPENING), len(below))
        found = {
            "outlet": " ".join(paragraphs[:at]),
            "date": day_of("".join(paragraphs[at : at + 1])),
            "headline": " ".join(below[:titles]).removeprefix("HEADLINE: "),
        }
        yield _article(found, below[titles:], paragraphs[start:])
        reading.advance(number / len(articles))


def _after_opening(paragraphs: Sequence[str]) -> int:
    """Where the run of fields ends that has the article's length, or else its first field."""
    names = [_field(p)[0] for p in paragraphs[:15]]
    stop = next((k for k, name in enumerate(names) if name in OPENING), 0)
    stop = names.index("length") if "length" in names else stop
    while stop < len(names) and names[stop] in OPENING:
        stop += 1
    return stop


def _article(found: dict[str, str], head: Iterable[str], rest: Sequence[str]) -> dict[str, str]:
    stop = _end_of_body(rest)
    for part in (head, rest[stop:]):
        column = "other"
        for paragraph in part:
            name, value = _field(paragraph)
            if paragraph == "Graphic":
                column = "graphic"
            elif paragraph != "Classification" and not COPYRIGHT.match(paragraph):
                column = name or (column if column in ("graphic", "highlight") else "other")
                found[column] = f"{found[column]}\n{value}" if column in found else value
    return found | {"text": "\n\n".join(rest[:stop]).removeprefix("BODY:").strip()}


def _end_of_body(rest: Sequence[str]) -> int:
    """From the end, since a transcript's lines look like fields too."""
    stop = len(rest)
    while stop and COPYRIGHT.match(rest[stop - 1]):
        stop -= 1
    tail = range(max(0, stop - 40), stop)
    loaded = [
        k for k in tail if re.match(r"(?i:load-date|date-chargement):|UPDATE:.{,25}$", rest[k])
    ]
    headings = [k for k in tail if rest[k] in ("Classification", "Graphic")]
    stop = min([*loaded[-1:], *headings, stop])
    while stop and _field(rest[stop - 1])[0] not in (None, "load_date", *OPENING):
        stop -= 1
    return stop


def _field(paragraph: str) -> tuple[str | None, str]:
    label, colon, _ = paragraph[:20].partition(":")
    name = re.sub("[- ]", "_", label.strip().lower())
    name = TRANSLATED.get(name, name)
    if colon and name in FIELDS:
        return name, paragraph[len(label) + 1 :].strip()
    return None, paragraph
