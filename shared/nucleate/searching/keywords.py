"""Keyword search: words, "phrases", wildcard*, AND (or a space), OR (or a comma), NOT, brackets."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from nucleate.methods.arrays import Mask
from nucleate.problems import Refused
from nucleate.searching.terms import Mark, Term, holding_any, marks_of, term_of

MAX_TOKENS, MAX_BRACKETS = 500, 20
QUOTES, SEPARATORS = '"“”„«»「」『』＂', ",;|、，；｜､،؛"
TOKEN = re.compile(
    rf"[{QUOTES}][^{QUOTES}]*[{QUOTES}]|[()（）{SEPARATORS}]|[-－](?=[\w(（{QUOTES}])"
    rf"|(?:\d,\d{{3}}(?!\d)|[^\s()（）。।{SEPARATORS}{QUOTES}])+"
)
HEBREW_ACRONYM = re.compile('(?<=[א-ת])"(?=[א-ת])')
WIDE = {"（": "(", "）": ")", "－": "-", "＆": "&", "ＯＲ": "OR", "ＡＮＤ": "AND", "ＮＯＴ": "NOT"}
EITHER = ("OR", *SEPARATORS)
SYNTAX = 'Write it like: (immigra* OR "asylum seeker") AND border NOT football.'


@dataclass(frozen=True)
class Query:
    """A text matches if it has all parts of any option, and nothing that is unwanted."""

    options: list[list[Term | Query]]
    unwanted: list[Term | Query]


def matching(texts: pl.Series, query: str) -> Mask:
    return _any_of([_parsed(query)], texts, np.ones(len(texts), bool))


def marks_in(texts: pl.Series, query: str | None) -> list[list[Mark]]:
    """Where each text has the words that are looked for."""
    return marks_of(list(_wanted(_parsed(query))) if query else [], texts)


def _wanted(query: Query) -> Iterator[Term]:
    for part in chain(*query.options):
        yield from [part] if isinstance(part, Term) else _wanted(part)


def _parsed(query: str) -> Query:
    tokens = deque(WIDE.get(one, one) for one in TOKEN.findall(HEBREW_ACRONYM.sub("״", query)))
    if len(tokens) > MAX_TOKENS or tokens.count("(") > MAX_BRACKETS:
        raise Refused(
            f"The search has over {MAX_TOKENS} terms and operators, or {MAX_BRACKETS} brackets.",
            "Split it.",
        )
    parsed = _query(tokens)
    if tokens:
        raise Refused("The search closes a bracket that it did not open.", SYNTAX)
    return parsed


def _query(tokens: deque[str]) -> Query:
    """An exclusion applies to the whole search, or to the whole bracket that it is in."""
    options: list[list[Term | Query]] = [[]]
    unwanted: list[Term | Query] = []
    negated = False
    while tokens and tokens[0] != ")":
        token = tokens.popleft()
        if token.upper() in EITHER:
            options.append([])
        elif token.upper() in ("NOT", "-"):
            negated = not negated
        elif re.fullmatch(r"(?i)(near|w|pre)/(\d+|[sp]|seg|sent|para)", token):
            raise Refused(f"There is no operator {token}.", SYNTAX)
        elif token.upper() not in ("AND", "&"):
            part = _bracket(tokens) if token == "(" else term_of(token.strip(QUOTES))
            (unwanted if negated else options[-1]).append(part)
            negated = False
    if negated or not (any(options) or unwanted):
        raise Refused("The search, or a NOT or bracket in it, has no word to look for.", SYNTAX)
    return Query([parts for parts in options if parts] or [[]], unwanted)


def _bracket(tokens: deque[str]) -> Query:
    inner = _query(tokens)
    if not tokens:
        raise Refused("The search opens a bracket that it does not close.", SYNTAX)
    tokens.popleft()
    return inner


def _any_of(parts: list[Term | Query], texts: pl.Series, among: Mask) -> Mask:
    """Only the texts `among` are read, so each further part of a search costs less."""
    found = np.zeros(len(texts), bool)
    if (terms := [part for part in parts if isinstance(part, Term)]) and among.any():
        found[among] = holding_any(terms, texts.filter(among))
    for query in (part for part in parts if isinstance(part, Query)):
        wanted = _any_of([one[0] for one in query.options if len(one) == 1], texts, among)
        for option in (one for one in query.options if len(one) != 1):
            left = among & ~wanted
            for part in option:
                left = _any_of([part], texts, left)
            wanted |= left
        found |= wanted & ~_any_of(query.unwanted, texts, wanted)
    return found
