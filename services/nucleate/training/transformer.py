"""A transformer with a classification head. This runs only in the tuning process."""

import logging
import math
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from nucleate.encoders.choice import Hardware
from nucleate.encoders.devices import Halving, claim, move, needing_room, quick_attention
from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.model import ABSENT, as_classes, log_odds
from nucleate.models.tunings import NewTuning, TuningData
from nucleate.problems import Refused

MIN_STEPS, MIN_EPOCHS, MAX_EPOCHS = 150, 3, 20
WARM_UP, USUAL_MAX_TOKENS = 0.1, 4_096
BATCH_TOKENS = {"cpu": 2_048, "gpu": 32_768}
log = logging.getLogger(__name__)


class Transformer:
    def __init__(self, folder: Path, hardware: Hardware, **head: Any) -> None:
        if (claimed := claim(hardware)).note:
            log.warning(claimed.note)
        self.device = claimed.device
        safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
        try:
            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, **safely)
            self.model: Any = AutoModelForSequenceClassification.from_pretrained(
                folder,
                use_safetensors=True,
                ignore_mismatched_sizes=True,
                dtype=torch.float32,
                **safely,
                **head,
            )
        except Exception as error:
            raise Refused(
                f"The model cannot be loaded ({str(error)[:200]}).",
                "Choose a transformer with safetensors weights and no code of its own, which "
                "Nucleate never runs.",
            ) from None
        move(self.model, self.device)
        self.room = Halving(BATCH_TOKENS["cpu" if self.device.type == "cpu" else "gpu"])

    @property
    def is_exclusive(self) -> bool:
        return bool(self.model.config.problem_type == "single_label_classification")

    @property
    def padding_multiple(self) -> int:
        """A Longformer pads every text to a multiple of its widest attention window."""
        return int(np.max(getattr(self.model.config, "attention_window", 1)))

    def limit(self, most_tokens: int | None) -> None:
        positions = getattr(self.model.config, "max_position_embeddings", USUAL_MAX_TOKENS)
        own = min(self.tokenizer.model_max_length, positions - positions % 8)  # RoBERTa keeps two
        self.tokenizer.model_max_length = min(most_tokens or USUAL_MAX_TOKENS, own)

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        ids: list[list[int]] = self.tokenizer(list(texts), truncation=True)["input_ids"]
        return ids

    def by_length(self, tokens: list[list[int]], rows: Rows, room: int) -> Iterator[Rows]:
        """The rows in parts that hold at most `room` tokens once padded, or a single text."""
        waiting = rows[np.argsort([-len(tokens[row]) for row in rows], kind="stable")]
        multiple = self.padding_multiple
        while len(waiting):
            width = math.ceil(max(1, len(tokens[waiting[0]])) / multiple) * multiple
            some, waiting = np.split(waiting, [max(1, room // width)])
            yield some

    def scores(self, tokens: list[list[int]]) -> torch.Tensor:
        batch = self.tokenizer.pad({"input_ids": tokens}, return_tensors="pt").to(self.device)
        if self.model.config.model_type == "longformer":  # the first token sees the whole text
            batch["global_attention_mask"] = torch.zeros_like(batch["input_ids"])
            batch["global_attention_mask"][:, 0] = 1
        halved = torch.autocast(self.device.type, torch.bfloat16, _has_bfloat16(self.device))
        with halved, quick_attention():
            scores: torch.Tensor = self.model(**batch).logits
        return scores.float()

    def logits(self, texts: Sequence[str]) -> Floats:
        """Log-odds shaped (texts, concepts)."""
        tokens = self.tokens(texts)
        scores = np.zeros((len(tokens), self.model.config.num_labels), np.float32)

        def fill(room: int) -> None:
            for rows in self.by_length(tokens, np.arange(len(tokens)), room):
                scores[rows] = self.scores([tokens[row] for row in rows]).cpu().numpy()

        self.model.eval()
        with torch.inference_mode():
            self.room.run(fill)
        scores[:, getattr(self.model.config, "classes_without_examples", [])] = ABSENT
        return log_odds(scores) if self.is_exclusive else scores


def fine_tune(
    base: Path, data: TuningData, request: NewTuning, hardware: Hardware, target: Path
) -> Generator[float, None, tuple[Transformer, int]]:
    """Saves the model as a folder that transformers can load. Gives it, and its epochs."""
    torch.manual_seed(data.seed)
    classes = as_classes(data.targets, data.exclusive)
    names = [*data.names, "(none)"][: classes.shape[1]]
    problem = "single" if data.exclusive else "multi"
    net = Transformer(
        base,
        hardware,
        id2label=dict(enumerate(names)),
        label2id={name: k for k, name in enumerate(names)},
        problem_type=f"{problem}_label_classification",
    )
    net.model.config.classes_without_examples = np.flatnonzero(~(classes == 1).any(0)).tolist()
    net.limit(request.most_tokens)
    tokens, rng = net.tokens(data.texts), np.random.default_rng(data.seed)
    weights = _weights(classes, data.exclusive, request.class_weights)
    per_epoch = math.ceil(len(tokens) / request.batch_size)
    epochs = request.epochs or min(MAX_EPOCHS, max(MIN_EPOCHS, -(-MIN_STEPS // per_epoch)))
    steps = epochs * per_epoch
    optimiser = torch.optim.AdamW(net.model.parameters(), request.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps + 1), 1 - step / steps)
    )
    loss = _exclusive_loss if data.exclusive else _overlapping_loss

    def gradient(batch: Rows, room: int) -> None:
        """In parts that fit the memory, which does not change the sum."""
        optimiser.zero_grad()
        for rows in net.by_length(tokens, batch, room):
            given = (torch.tensor(a[rows], dtype=torch.float32) for a in (classes, weights))
            scores = net.scores([tokens[row] for row in rows])
            (loss(scores, *(one.to(net.device) for one in given)) / len(batch)).backward()  # type: ignore[no-untyped-call]

    net.model.train()
    batches = (
        batch
        for _ in range(epochs)
        for batch in np.array_split(rng.permutation(len(tokens)), per_epoch)
    )
    for step, batch in enumerate(batches, 1):
        net.room.run(partial(gradient, batch))
        with needing_room("training this model"):  # the first step makes the optimiser's state
            torch.nn.utils.clip_grad_norm_(net.model.parameters(), 1.0)
            optimiser.step()
        schedule.step()
        yield step / steps
    optimiser.zero_grad()
    net.model.save_pretrained(target)
    net.tokenizer.save_pretrained(target)
    return net, epochs


def _weights(classes: Floats, exclusive: bool, balanced: bool) -> Floats:
    """Shaped like `classes`. Balanced, each class counts as much as any other."""
    known, yes = ~np.isnan(classes), classes == 1
    if not balanced:
        return known.astype(float)
    positives, negatives = (np.maximum(1, kind.sum(axis=0)) for kind in (yes, known & ~yes))
    if exclusive:
        return np.where(yes, yes.sum() / yes.any(axis=0).sum() / positives, 0)
    return np.asarray(known * known.sum(axis=0) / 2 / np.where(yes, positives, negatives))


def _exclusive_loss(
    scores: torch.Tensor, classes: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    """A text that only has some noes may be of any other class."""
    is_yes = classes == 1
    has_yes = is_yes.any(dim=1)
    possible = torch.where(has_yes[:, None], is_yes, classes != 0)
    chance = scores.log_softmax(dim=1).masked_fill(~possible, -1e4).logsumexp(dim=1)
    return -(torch.where(has_yes, (weights * is_yes).amax(dim=1), 1) * chance).sum()


def _overlapping_loss(
    scores: torch.Tensor, classes: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    known = classes.nan_to_num()
    return functional.binary_cross_entropy_with_logits(scores, known, weights, reduction="sum")


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
