"""Run a model on texts laid end to end, with FlashAttention (Dao, 2023) keeping them apart."""

from typing import Any

import torch
from torch.nn.attention import varlen
from transformers import AttentionInterface

# These see a text's neighbours only through attention. The value says whether their positions
# are counted from after the padding token's id.
ARCHITECTURES = frozendict({"bert": False, "roberta": True, "xlm-roberta": True})
AFTER_TRANSFORMER = {"Pooling", "Dense", "Normalize"}


def can_pack(model: Any) -> bool:
    first, *others = model
    config = getattr(first, "config", None)
    return (
        getattr(config, "model_type", None) in ARCHITECTURES
        and {type(module).__name__ for module in others} <= AFTER_TRANSFORMER
        and has_flash_attention(model.device)
    )


def has_flash_attention(device: torch.device) -> bool:
    return (
        device.type == "cuda"
        and torch.backends.cuda.is_flash_attention_available()
        and torch.cuda.get_device_capability(device) >= (8, 0)
    )


class OnPackedTokens(torch.nn.Module):
    """Takes over a sentence-transformers model, which then reads no padded batch."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model, transformer = model, model[0].auto_model
        AttentionInterface.register("packed", _attend)
        transformer.set_attn_implementation("packed")
        config = transformer.config
        self.first_position = config.pad_token_id + 1 if ARCHITECTURES[config.model_type] else 0

    def forward(self, ids: torch.Tensor, lengths: torch.Tensor, longest: int) -> Any:
        """Nothing here reads a tensor's value, which would wait for the GPU."""
        starts = torch.nn.functional.pad(lengths.cumsum(0, dtype=torch.int32), (1, 0))
        owners = torch.repeat_interleave(lengths, output_size=len(ids))
        places = torch.arange(len(ids), device=ids.device) - starts[owners]
        features = {
            "input_ids": ids[None],
            "position_ids": places[None] + self.first_position,
            "seq_idx": owners[None],
            "cu_seq_lens_q": starts,
            "max_length_q": longest,
        }
        return self.model(features)["sentence_embedding"]


def _attend(
    _module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    _mask: None,
    *,
    scaling: float,
    cu_seq_lens_q: torch.Tensor,
    max_length_q: int,
    **_: Any,
) -> tuple[Any, None]:
    """From tensors shaped (1, heads, tokens, size) to one shaped (tokens, heads, size)."""
    query, key, value = (one[0].transpose(0, 1) for one in (query, key, value))
    bounds = cu_seq_lens_q, cu_seq_lens_q, max_length_q, max_length_q
    return varlen.varlen_attn(query, key, value, *bounds, scale=scaling), None
