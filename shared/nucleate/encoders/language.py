"""The language of a corpus, which decides its default encoder, and that of each of its texts."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

lazy from py3langid.langid import MODEL_FILE, LanguageIdentifier

from nucleate.encoders.choice import default_encoder
from nucleate.problems import counted, listed, quoted

CLEARLY = 10  # times as likely as English
SURELY = 1_000  # so that the odd English headline earns no note
MAX_FOREIGN = 0.1


def language_of(texts: Sequence[str]) -> str:
    """ "en" unless a tenth of the texts are clearly not English; then their commonest language.

    Headlines and tweets are too short to name their language reliably, but seldom rule out English
    when they are English.
    """
    foreign = Counter(language for text in texts if (language := _unless(text, "en")) != "en")
    return foreign.most_common(1)[0][0] if foreign.total() > MAX_FOREIGN * len(texts) else "en"


def languages_like(sample: Sequence[str]) -> Callable[[str], str]:
    """Names a text's language: the sample's commonest, unless it is clearly in another."""
    found = Counter(_unless(text, "en") for text in sample)
    usual = max(found, key=found.__getitem__, default="en")
    return lambda text: _unless(text, usual)


def notes_on_foreign(sample: Sequence[str]) -> list[str]:
    """For texts that an English encoder will read."""
    foreign = {text: one for text in sample if (one := _unless(text, "en", SURELY)) != "en"}
    if not foreign:
        return []
    languages = [language for language, _ in Counter(foreign.values()).most_common(3)]
    return [
        f"The encoder reads only English, but {sum(text in foreign for text in sample):,} of "
        f"{counted(len(sample), 'text')} looked at may be in another language "
        f"({listed(languages)}), such as {quoted(next(iter(foreign)))}. If they matter, import "
        f"the file into a corpus with encoder {quoted(default_encoder(languages[0]))}."
    ]


def _unless(text: str, usual: str, odds: float = CLEARLY) -> str:
    ranking = _identifier().rank(text[:1000].lower())
    language, probability = ranking[0]
    is_other = language != "zxx" and probability > odds * dict(ranking)[usual]  # zxx: no language
    return str(language) if is_other else usual


@cache
def _identifier() -> Any:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
