"""A downloaded model: read from its zip, and applied without a service."""

import json
import shutil
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import TypeAdapter
from safetensors import SafetensorError
from safetensors.numpy import load

from nucleate.classifiers.interface import Classifier, Texts
from nucleate.classifiers.registry import CLASSIFIERS
from nucleate.files.table import MAX_UNPACKED_BYTES
from nucleate.methods.arrays import Floats
from nucleate.methods.features import VERSION, Space, only_words, plain
from nucleate.methods.model import Model
from nucleate.methods.words import Vocabulary
from nucleate.models.manifest import (
    FORMAT,
    FORMAT_VERSION,
    MANIFEST,
    SPACE,
    TERMS,
    TRANSFORMER,
    WEIGHTS,
    Manifest,
)
from nucleate.problems import Refused, quoted
from nucleate.store.feature_sets import space_of

DOWNLOAD = "Download it from GET /v1/studies/{id}/model.zip, or from a validation's model.zip."
# What zipfile, the parsers and arrays that do not fit each other raise.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    SafetensorError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True)
class Portable:
    """A tuned model has no `classifier`: its transformer gives the log-odds."""

    manifest: Manifest
    model: Model
    classifier: Classifier[Any] | None = None
    reader: Space | Vocabulary | None = None

    def logits(self, texts: pl.Series, vectors: Floats, stronger: Floats) -> Floats:
        """Vectors that the model does not read may have no columns."""
        assert self.classifier
        match self.reader:
            case Space():
                features = self.reader.transform(texts, np.hstack([vectors, stronger]))
            case Vocabulary():
                features = only_words(self.reader.transform(texts))
            case None:
                features = plain(vectors)
        return self.classifier.score(self.model, Texts.of(features, vectors))

    def columns(self, logits: Floats, has_text: pl.Series) -> list[pl.Series]:
        """Each concept's probability and prediction; null without a text or an example."""
        logits = np.where(has_text.to_numpy()[:, None], logits, np.nan)
        probabilities, predicted = self.model.predict(logits, self.manifest.exclusive)
        columns = []
        for k, concept in enumerate(self.manifest.concepts):
            if not concept.retired:
                own = pl.Series(f"{concept.name}: probability", probabilities[:, k]).fill_nan(None)
                said = pl.Series(f"{concept.name}: predicted", predicted[:, k], pl.Int8)
                columns += [own, said.set(own.is_null(), None)]
        return columns


def read_portable(path: Path, transformer: Path) -> Portable:
    """A tuned model's files are unpacked into the folder `transformer`."""
    if not zipfile.is_zipfile(path):
        raise Refused(f"{path} is not a zip file, or only a part of one.", DOWNLOAD)
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _manifest(archive, path)
            is_tuned = manifest.reads == "text"
            read = (
                _tuned(archive, manifest, transformer) if is_tuned else _fitted(archive, manifest)
            )
        if read.model.thresholds.shape != (len(manifest.concepts),):
            raise ValueError("its concepts and its weights do not match")
    except DAMAGE as error:
        fault = " ".join(str(error).split())[:200]
        raise Refused(f"The model {path} is damaged ({fault}).", "Download it again.") from None
    return read


def _manifest(archive: zipfile.ZipFile, path: Path) -> Manifest:
    if sum(one.file_size for one in archive.infolist()) > MAX_UNPACKED_BYTES:
        most = MAX_UNPACKED_BYTES // 2**30
        raise Refused(f"{path} unpacks to more than {most} GiB, which no model does.", DOWNLOAD)
    said = json.loads(archive.read(MANIFEST)) if MANIFEST in archive.namelist() else None
    if not isinstance(said, dict) or said.get("format") != FORMAT:
        raise Refused(f"{path} is not a Nucleate model: it has no {MANIFEST} of one.", DOWNLOAD)
    if said["format_version"] > FORMAT_VERSION or said["feature_version"] > VERSION:
        raise Refused(
            f"{path} is in a later format than this version of Nucleate reads.",
            f"Upgrade to the version that wrote it, {quoted(str(said.get('nucleate')))}.",
        )
    return Manifest.model_validate(said)


def _tuned(archive: zipfile.ZipFile, manifest: Manifest, folder: Path) -> Portable:
    folder.mkdir()
    for name in archive.namelist():
        if name == TRANSFORMER + Path(name).name and Path(name).name != "..":
            with archive.open(name) as packed, (folder / Path(name).name).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
    if not any(folder.glob("*.safetensors")):
        raise ValueError("its transformer is missing")
    arrays = load(archive.read(WEIGHTS))
    return Portable(manifest, Model(arrays["cuts"], bool(arrays["softmax"])))


def _fitted(archive: zipfile.ZipFile, manifest: Manifest) -> Portable:
    if manifest.classifier not in CLASSIFIERS:
        raise Refused(
            f"This installation has no classifier {quoted(manifest.classifier)}.",
            f"Use the version of Nucleate that wrote the model, {quoted(manifest.nucleate)}.",
        )
    classifier, stronger = CLASSIFIERS[manifest.classifier](), 0
    reader: Space | Vocabulary | None = None
    if manifest.reads != "vectors":
        arrays = load(archive.read(SPACE))
        terms = TypeAdapter(list[str]).validate_json(archive.read(TERMS))
        if arrays["rarity"].shape != (len(terms),):
            raise ValueError("its words and their weights do not match")
        if manifest.reads == "words":
            reader = Vocabulary(pl.Series(terms, dtype=pl.String), arrays["rarity"])
        else:
            reader = space_of(arrays, terms)
            stronger = len(arrays["stronger_centre"]) if manifest.stronger else 0
    read = Portable(manifest, classifier.load(archive.read(WEIGHTS)), classifier, reader)
    # Arrays that do not fit each other should fail now, and not after an hour of embedding.
    trial = (np.ones((1, width), np.float32) for width in (manifest.dimensions, stronger))
    read.logits(pl.Series(["A text."]), *trial)
    return read
