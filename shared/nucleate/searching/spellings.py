"""The pattern that finds a word in all its usual spellings, so that no text has to be folded."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain

import polars as pl

ACCENTS = r"\u0300-\u036f"
# Written or not as the writer likes: Hebrew points, Arabic vowels and stretching, the nukta,
# joiners, direction marks and variation selectors.
OPTIONAL = (
    r"\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"
    r"\u06d6-\u06dc\u093c\u200c-\u200f\u2060\ufe00-\ufe0f"
)
MARKS = f"[{ACCENTS}{OPTIONAL}]*"
# Within a word there may also be a soft hyphen, or a hyphen at the end of a line.
GAP = rf"(?:[{ACCENTS}{OPTIONAL}\u00ad\u200b]|[-\u00ad\u2010]\n)*"
DASH = r"[\p{Pd}\u2212\u00ad]"
LETTER = re.compile(f"(.)([{ACCENTS}]*)")
FORMS = ("<wide>", "<narrow>", "<compat>", "<isolated>", "<initial>", "<medial>", "<final>")
ALIKE = str.maketrans(
    {
        **dict.fromkeys("’‘ʼ׳", "'"),
        **dict.fromkeys("‐‑‒–—−־", "-"),
        **dict.fromkeys("ىی", "ي"),
        "ı": "i\u0335",
        "ø": "o\u0335",
        "ł": "l\u0335",
        "đ": "d\u0335",
        "ħ": "h\u0335",
        "æ": "ae",
        "œ": "oe",
        "ё": "е\u0308",
        "\u0326": "\u0327",
        "\u0901": "\u0902",
        "ٱ": "ا",
        "ة": "ه",
        "ک": "ك",
        "״": '"',
    }
)
UMLAUTS = {"ae": "äÄ", "oe": "öÖ", "ue": "üÜ"}
MAX_JOINED = 4  # letters whose ligatures may overlap, as in "ffi" and "sss"

type Letter = tuple[str, str]  # the bare letter, and its accents


def folded(text: str) -> str:
    """In lower case and ordinary forms, with each accent after its letter."""
    composed = unicodedata.normalize("NFC", "".join(map(_ordinary, text)))
    return re.sub(rf"[{OPTIONAL}\u00ad\u200b]", "", "".join(map(_apart, composed)))


def _ordinary(sign: str) -> str:
    if sign.isdecimal():
        return str(int(sign))
    is_form = unicodedata.decomposition(sign).startswith(FORMS)
    return unicodedata.normalize("NFKC", sign) if is_form else sign


def _apart(sign: str) -> str:
    """In other scripts a mark makes another letter: й is not и, nor バ ハ."""
    has_accents = unicodedata.name(sign, "").startswith(("LATIN", "GREEK", "ARABIC", "HEBREW"))
    lower = sign.casefold()
    return (unicodedata.normalize("NFD", lower) if has_accents else lower).translate(ALIKE)


@cache
def _signs() -> dict[str, list[Letter]]:
    """For bare letters, each sign that spells them, with its accents."""
    signs = defaultdict(list)
    for sign in map(chr, chain(range(0x21, 0x2200), range(0xFB00, 0xFFEF))):
        if (plain := folded(sign)) != sign and (letters := LETTER.findall(plain)):
            bare, accents = map("".join, zip(*letters, strict=True))
            signs[bare].append((sign, accents))
    for pair, umlauts in UMLAUTS.items():
        signs[pair] += [(umlaut, "") for umlaut in umlauts]
    return dict(signs)


def spelt(word: str) -> str:
    """Of a folded word. A bare letter finds any accent; one with an accent, that or none."""
    return GAP.join(map(_ways, _runs(LETTER.findall(word))))


def _runs(letters: list[Letter]) -> Iterator[list[Letter]]:
    """Cut wherever no ligature could span."""
    bare, start, reach = "".join(letter for letter, _ in letters), 0, 0
    for k in range(len(bare)):
        reach = max([reach, k + 1, *(k + n for n in (2, 3) if bare[k : k + n] in _signs())])
        if k + 1 in (reach, len(bare), start + MAX_JOINED):
            yield letters[start : k + 1]
            start = k + 1


def _ways(run: list[Letter]) -> str:
    ways = [
        one + (GAP + _ways(run[n:]) if run[n:] else "")
        for n in range(1, len(run) + 1)
        if (one := _one_sign(run[:n]))
    ]
    return f"(?:{'|'.join(ways)})"


def _one_sign(letters: list[Letter]) -> str:
    bare, accents = map("".join, zip(*letters, strict=True))
    if bare == "-":
        return rf"{DASH}\n?"
    signs = [sign for sign, own in _signs().get(bare, []) if not accents or own in ("", accents)]
    if len(bare) == 1:
        signs += [bare, *(bare.upper() if len(bare.upper()) == 1 else "")]
    ways = [f"[{pl.escape_regex(''.join(signs))}]"] if signs else []
    if accents == "\u0308" and f"{bare}e" in UMLAUTS:
        ways.append(f"[{bare}{bare.upper()}][eE]")
    if (parts := unicodedata.normalize("NFD", bare))[1:] in ("\u3099", "\u309a"):
        ways.append("".join(_one_sign([(part, "")]) for part in parts))  # half-width kana
    return f"(?:{'|'.join(ways)})" if ways else ""
