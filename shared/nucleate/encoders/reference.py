"""A model as sentence-transformers runs it: to check the faster paths, and where they cannot."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from nucleate.encoders.card import Card
from nucleate.encoders.choice import Hardware
from nucleate.encoders.devices import Halving, claim, move
from nucleate.methods.arrays import Floats
from nucleate.problems import Refused, quoted

# The E5 models expect this prefix on texts used as features, but their files do not say so.
E5 = re.compile(r"\be5-(small|base|large)(?!.*instruct)", re.IGNORECASE)


class ReferenceEngine:
    def __init__(self, encoder: str, folder: Path, hardware: Hardware) -> None:
        device = claim(hardware).device
        self.batch = Halving(32 if device.type == "cpu" else 256)
        try:
            self.model: Any = SentenceTransformer(
                str(folder),
                device="cpu",
                trust_remote_code=False,
                local_files_only=True,
                model_kwargs={"use_safetensors": True, "dtype": torch.float32},
            )
        except Exception as error:
            raise Refused(
                f"The encoder {quoted(encoder)} cannot be loaded ({str(error)[:200]}).",
                "Choose a sentence-transformers model with safetensors weights and no code of its "
                "own, which Nucleate never runs.",
            ) from None
        move(self.model, device)
        self.encoder = encoder

    def encode(self, texts: Sequence[str]) -> Floats:
        vectors = self.batch.run(
            lambda size: self.model.encode(list(texts), prompt="", batch_size=size)
        )
        return np.asarray(vectors, np.float32)

    def card(self) -> Card:
        prompts = self.model.prompts
        usual = prompts.get(self.model.default_prompt_name) or (
            "query: " if E5.search(self.encoder) else ""
        )
        tokenizer = self.model.tokenizer
        return Card(
            tokenizer=getattr(tokenizer, "backend_tokenizer", tokenizer).to_str(),
            max_tokens=int(min(self.model.max_seq_length or 512, 8192)),
            padding=getattr(tokenizer, "pad_token_id", None) or 0,
            document_prompt=prompts.get("document") or prompts.get("passage") or usual,
            query_prompt=prompts.get("query") or usual,
        )
