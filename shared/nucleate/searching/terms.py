"""A word or phrase of a search as a pattern: its wildcards, and where it may start and end."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, groupby

import numpy as np
import polars as pl

from nucleate.methods.arrays import Mask
from nucleate.methods.words import UNSPACED
from nucleate.problems import Refused, quoted
from nucleate.searching.spellings import DASH, GAP, MARKS, folded, spelt

MAX_LENGTH, MAX_WILDCARDS = 200, 5
MAX_TOGETHER, SHORT = 12, 8_000  # terms in one pattern, and the longest body that shares one
GLANCE = 1_000
OPEN, CLOSE = "\x02", "\x03"
# Korean has spaces, but joins its particles and compounds to a word.
JOINED = rf"[{UNSPACED}\p{{Hangul}}ーｰﾞﾟ]"
# Not \b: it takes those scripts for parts of a word, and is slow on any text outside ASCII.
BREAK = rf"[[^\w\u00ad]{JOINED}]"
WILDCARDS = {
    "*": r"[\w\u00ad]*",
    "!": r"(?:[\w\u00ad]*|!)",
    "?": r"\u00ad?[\w?？]\p{M}*\u00ad?",
}


@dataclass(frozen=True, order=True)
class Term:
    """Three parts of a pattern, and a `clue`: what an ASCII text with the term must hold."""

    before: str
    after: str
    body: str
    clue: str


@dataclass(frozen=True)
class Mark:
    """A part of a text, counted in Unicode code points and without its `end`."""

    start: int
    end: int


def term_of(typed: str) -> Term:
    text = " ".join(folded(typed).split())
    is_word = any(sign.isalnum() for sign in text)  # else ! and ? mean themselves
    text = re.sub(r"!+$", "*", text) if is_word else text
    core = text.strip("* ")
    pieces = re.split(r"(\*| |\?|(?<=\S)!)" if is_word else r"(\*| )", core)
    if not 0 < len(core) <= MAX_LENGTH or sum(p in WILDCARDS for p in pieces[1::2]) > MAX_WILDCARDS:
        raise Refused(
            f"The term {quoted(typed)} needs 1 to {MAX_LENGTH} characters, and at most "
            f"{MAX_WILDCARDS} wildcards within it.",
            "Write it like immigra* or wom?n.",
        )
    body = spelt(pieces[0])
    for left, sign, right in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        body += (WILDCARDS.get(sign) or _space(left[-1:] + right[:1])) + spelt(right)
    clue = max(re.findall("[a-z0-9]+", core), key=len, default="" if core.isascii() else "\0")
    return Term(_before(text), _after(text), body, clue) if is_word else Term("", "", body, "")


def _is(sign: str, kind: str) -> bool:
    return bool(pl.Series([sign]).str.contains(kind).item())


def _space(neighbours: str) -> str:
    return rf"{MARKS}[\s{DASH}]" + ("*" if _is(neighbours, JOINED) else "+")


def _before(text: str) -> str:
    if _is(text, "^[ก-ฮ]"):
        return "(?:^|[^เ-ไ])"  # these vowels belong to the consonant after them
    # A single Korean syllable is a part of countless other words.
    if _is(text, rf"^([[\w?]--{JOINED}]|\p{{Hangul}}\*?$)"):
        edge = r"[^\p{Hangul}]" if _is(text[0], JOINED) else BREAK
        return rf"(?:^|{edge})[\u200c-\u200f]*"
    return ""


def _after(text: str) -> str:
    if _is(text[-1], JOINED):  # a mark or a Thai vowel would make it another syllable
        return rf"{GAP}(?:$|[^\p{{M}}ﾞﾟะาำ])"
    return rf"{MARKS}(?:$|{BREAK})" if _is(text[-1], r"[\w?]") else ""


def holding_any(terms: Sequence[Term], texts: pl.Series) -> Mask:
    """Most texts are plain ASCII, and a far quicker pattern rules those out."""
    text, clues = pl.first(), "|".join(sorted({term.clue for term in terms}))
    is_plain = text.str.len_bytes() == text.str.len_chars()
    found = np.ones(len(texts), bool)
    if texts[:: 1 + len(texts) // GLANCE].to_frame().select(is_plain.mean() > 0.5).item():
        is_hyphenated = text.str.contains("-\n", literal=True)  # among the clues it would be slow
        found &= _where(~is_plain | is_hyphenated | text.str.contains(f"(?i-u){clues}"), texts)
    holds = pl.any_horizontal(text.str.contains(pattern) for pattern in _patterns(terms))
    found[found] = _where(holds, texts.filter(found))
    return found


def _where(condition: pl.Expr, texts: pl.Series) -> Mask:
    """The streaming engine shares one column among the cores."""
    return texts.to_frame().lazy().select(condition).collect(engine="streaming")[:, 0].to_numpy()


def _patterns(terms: Sequence[Term]) -> Iterator[str]:
    """As few as the engine can hold, since each is a pass over the texts."""
    for some in _batches(terms):
        yield "|".join(f"{before}(?:{bodies}){after}" for before, bodies, after in _alike(some))


def _batches(terms: Sequence[Term]) -> list[tuple[Term, ...]]:
    short = sorted({term for term in terms if len(term.body) <= SHORT})
    long = [(term,) for term in terms if len(term.body) > SHORT]
    return [*batched(short, MAX_TOGETHER, strict=False), *long]


def _alike(terms: Sequence[Term]) -> Iterator[tuple[str, str, str]]:
    for (before, after), alike in groupby(terms, lambda term: (term.before, term.after)):
        yield before, "|".join(term.body for term in alike), after


def marks_of(terms: Sequence[Term], texts: pl.Series) -> list[list[Mark]]:
    """Where the terms stand in each text. The engine gives no places, so it brackets them."""
    plain = texts.str.replace_all(f"[{OPEN}{CLOSE}]", "\0")
    spans: list[set[tuple[int, int]]] = [set() for _ in texts]
    for some in _batches(terms):
        for before, bodies, after in _alike(some):
            rest = "" if after or not before else f"[\\w--{JOINED}]*"  # of a word after its stem
            pattern, marked = f"({before})((?:{bodies}){rest})({after})", plain
            for _ in range(2):  # a match takes the space that its neighbour needs
                marked = marked.str.replace_all(pattern, f"${{1}}{OPEN}${{2}}{CLOSE}${{3}}")
            for own, text in zip(spans, marked, strict=True):
                own.update(_bracketed(text))
    return [list(_joined(sorted(own))) for own in spans]


def _bracketed(text: str) -> Iterator[tuple[int, int]]:
    starts = []
    for count, sign in enumerate(re.finditer(f"[{OPEN}{CLOSE}]", text)):
        if sign[0] == OPEN:
            starts.append(sign.start() - count)
        else:
            yield starts.pop(), sign.start() - count


def _joined(spans: list[tuple[int, int]]) -> Iterator[Mark]:
    reach = 0
    for start, end in spans:
        if end > reach:
            yield Mark(max(start, reach), reach := end)
