"""Find a model's files, in a local folder or on the Hugging Face hub."""

import hashlib
from contextlib import suppress
from pathlib import Path

from huggingface_hub import snapshot_download

from nucleate.problems import Conflict, Refused, quoted

# Neither code nor pickled weights, and none of the copies made for other engines.
WANTED = ["*.json", "*.safetensors", "*.txt", "*.model"]
UNWANTED = ["onnx/*", "openvino/*"]


def locate(encoder: str, revision: str | None) -> tuple[Path, str]:
    """The model's folder and its revision: a commit on the hub, or a hash of a folder's files."""
    if Path(encoder).is_dir():
        found = _folder_revision(Path(encoder))
        if revision not in (None, found):
            raise Conflict(
                f"The model in {quoted(encoder)} has changed since this corpus was embedded.",
                "Put the earlier files back, or import into a new corpus.",
            )
        return Path(encoder), found

    def fetch(offline: bool) -> tuple[Path, str]:
        folder = snapshot_download(
            encoder if "/" in encoder else f"sentence-transformers/{encoder}",
            revision=revision,
            allow_patterns=WANTED,
            ignore_patterns=UNWANTED,
            local_files_only=offline,
        )
        return Path(folder), Path(folder).name

    try:
        with suppress(FileNotFoundError):
            if any((kept := fetch(offline=True))[0].rglob("*.safetensors")):
                return kept  # else another program fetched only a part of the model
        return fetch(offline=False)
    except Exception as error:
        raise Refused(
            f"The model {quoted(encoder)} is not a folder on the server, and could not be "
            f"downloaded ({type(error).__name__}).",
            "Check its name and the connection. Without a connection, copy the model's folder to "
            "the server and name that.",
        ) from None


def _folder_revision(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in WANTED for path in folder.rglob(pattern)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]
