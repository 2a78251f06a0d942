"""What every classifier is given, and what it does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from safetensors.numpy import load, save
from scipy.sparse import csr_array

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.features import Features, only_words, stack
from nucleate.methods.model import LinearModel, Model


@dataclass(frozen=True)
class Texts:
    """Texts as a classifier reads them: their features, and on demand the encoder's vectors."""

    features: Features
    vectors: Callable[[Rows], Floats]

    @classmethod
    def of(cls, features: Features, vectors: Floats) -> Self:
        return cls(features, vectors.__getitem__)


@dataclass(frozen=True, eq=False)
class MachineScores:
    """Machines' answers, shaped (machines, documents, concepts), with NaN where there is none.

    `derived` keeps what a classifier has worked out from them, while they stay the same.
    """

    ids: list[str]
    scores: Floats
    derived: dict[bytes, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class TrainingData:
    """The labelled texts are the pasted `examples`, and then these `rows` of the `corpus`.

    `targets` is 1, 0 or NaN, shaped (labelled, concepts). `descriptions` may be empty.
    """

    corpus: Texts
    has_text: Mask
    originals: Rows
    examples: Texts
    rows: Rows
    targets: Floats
    descriptions: Features
    exclusive: bool
    seed: int
    machines: MachineScores | None = None

    def features(self) -> Features:
        return stack([self.examples.features, self.corpus.features[self.rows]])

    def vectors(self) -> Floats:
        pasted = self.examples.vectors(np.arange(len(self.examples.features)))
        return np.vstack([pasted, self.corpus.vectors(self.rows)])


def by_words(model: LinearModel, words: csr_array) -> Floats:
    """The log-odds that the words alone give."""
    return replace(model, dense=model.dense[:0]).logits(only_words(words))


class Fitted[M: Model](NamedTuple):
    """A model, with its log-odds for the corpus."""

    model: M
    logits: Floats


@dataclass(frozen=True)
class Classifier[M: Model](ABC):
    """A kind of model with its options. `name` is what users ask for.

    It `reads` a text's whole features, only their words, or only the encoder's vector. A
    downloaded model holds no more of the corpus than that takes.
    """

    name: ClassVar[str]
    model_type: ClassVar[type[Model]] = LinearModel
    needs_negatives: ClassVar[bool] = True
    reads: ClassVar[Literal["features", "words", "vectors"]] = "features"
    uses_machines: ClassVar[bool] = False
    class_weights: bool = True

    @property
    def key(self) -> str:
        """What its models are recorded as. Options that change the fit must change it."""
        return self.name if self.class_weights else f"{self.name} unweighted"

    def for_recall(self) -> Self:
        """The variant that is best at finding the last positives."""
        return self

    def with_machines(self) -> Classifier[Any]:
        """The variant that uses machines' answers too, if there is one."""
        return self

    def rescore(self, model: M, data: TrainingData) -> Floats:
        """The log-odds that `fit` gave with this model."""
        return self.score(model, data.corpus)

    @abstractmethod
    def fit(self, data: TrainingData) -> Fitted[M]: ...

    @abstractmethod
    def score(self, model: M, texts: Texts) -> Floats:
        """Log-odds, shaped (texts, concepts)."""

    @abstractmethod
    def describe(self, labels: Sequence[int]) -> str:
        """The end of "The classifier was ...", when the concepts had so many labels."""

    def store(self, model: M) -> bytes:
        arrays = {name: np.ascontiguousarray(array) for name, array in vars(model).items()}
        return save({"cuts": arrays.pop("thresholds"), **arrays})

    def load(self, stored: bytes) -> Model:
        arrays = load(stored)
        own = {field.name: arrays[field.name] for field in fields(self.model_type)[2:]}
        return self.model_type(arrays["cuts"], bool(arrays.get("softmax", False)), **own)
