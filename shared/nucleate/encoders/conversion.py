"""Convert a sentence-transformers model into an OpenVINO graph of token ids and their mask."""

from pathlib import Path
from typing import Any

import torch

from nucleate.encoders.compiled import save_graph


def convert(model: Any, target: Path) -> None:
    features = model.preprocess(["A first, longer example of a text.", "A second."])
    example = features["input_ids"], features["attention_mask"]
    any_size = dict.fromkeys(range(2), torch.export.Dim.DYNAMIC)
    with torch.no_grad():
        module = OnTokens(model).eval()
        save_graph(torch.export.export(module, example, dynamic_shapes=(any_size,) * 2), target)


class OnTokens(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Any:
        features = {"input_ids": input_ids, "attention_mask": attention_mask}
        return self.model(features)["sentence_embedding"]
