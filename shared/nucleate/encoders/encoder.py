"""One vector for a text of any length."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from nucleate.encoders.card import Card
from nucleate.encoders.choice import OPENING, EngineReport, Hardware, Pooling, Precision
from nucleate.encoders.engines import Engine, load_engine
from nucleate.encoders.hub import locate
from nucleate.files.units import sentences
from nucleate.methods.arrays import Floats, unit

SLACK = 6  # a word cut by a window's edge may take more tokens than it did whole
_loaded: dict[tuple[object, ...], Encoder] = {}


class Encoder:
    def __init__(self, engine: Engine, card: Card, report: EngineReport) -> None:
        self.engine, self.card, self.report = engine, card, report
        self.tokenizer = card.new_tokenizer()
        self.dimensions = engine.encode(["A text."]).shape[1]

    def embed(
        self, texts: Sequence[str], pooling: Pooling | Literal["opening"], as_query: bool = False
    ) -> Floats:
        """Unit vectors shaped (texts, dimensions); zeros for an empty text."""
        prompt = self.card.query_prompt if as_query else self.card.document_prompt
        distinct = {text: k for k, text in enumerate(dict.fromkeys(texts))}
        if pooling == "windows":
            pieces = self._windows(list(distinct), prompt)
        elif pooling == "sentences":
            # Always by English rules: a corpus's later vectors must be made like its first.
            pieces = [sentences(text, "en") for text in distinct]
        elif pooling == "opening":
            pieces = [[text[:OPENING]] for text in distinct]
        else:
            pieces = [[text] for text in distinct]
        read = [prompt + piece for own in pieces for piece in own if piece]
        if not read:
            return np.zeros((len(texts), self.dimensions), np.float32)
        starts = np.cumsum([0, *(len(own) - own.count("") for own in pieces)])
        adding = csr_array((np.ones(len(read), np.float32), np.arange(len(read)), starts))
        return unit(adding[[distinct[text] for text in texts]] @ self.engine.encode(read))

    def _windows(self, texts: list[str], prompt: str) -> list[list[str]]:
        """Each text in the fewest pieces of equal length that the model reads whole."""
        room = self.card.max_tokens - len(self.tokenizer.encode(prompt))
        long = [k for k, text in enumerate(texts) if len(text.encode()) >= room]
        encodings = self.tokenizer.encode_batch([texts[k] for k in long], add_special_tokens=False)
        pieces = [[text] for text in texts]
        for k, encoding in zip(long, encodings, strict=True):
            if (length := len(encoding)) > room:
                count = -(-length // max(1, room - SLACK))
                spans = (encoding.token_to_chars(length * n // count) for n in range(1, count))
                cuts = [span[0] for span in spans if span]
                pieces[k] = [texts[k][a:b].strip() for a, b in pairwise([0, *cuts, len(texts[k])])]
        return pieces


def load_encoder(
    encoder: str, revision: str, precision: Precision | None, hardware: Hardware
) -> Encoder:
    """The last two stay loaded. One that chose its precision is kept under that too."""
    key = encoder, revision, hardware
    if (*key, precision) not in _loaded:
        folder, _ = locate(encoder, revision)
        new = Encoder(*load_engine(encoder, folder, revision, precision, hardware))
        kept = list(dict.fromkeys(_loaded.values()))[-1:]
        for other in [other for other, one in _loaded.items() if one not in kept]:
            del _loaded[other]
        _loaded[*key, precision] = _loaded[*key, precision or new.report.precision] = new
    return _loaded[*key, precision]
