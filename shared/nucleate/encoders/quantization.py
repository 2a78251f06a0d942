"""An OpenVINO graph in int8.

Its ranges come from `calibration.txt`, model-written lines in many styles and scripts. So they are
the same for every corpus, and nothing of one lab's texts reaches another's vectors.
"""

import io
from contextlib import redirect_stdout
from pathlib import Path

from nucleate.encoders.batching import Batcher
from nucleate.encoders.card import Card
from nucleate.encoders.compiled import ov  # first, since it silences NNCF's telemetry too

# isort: split
import nncf

CALIBRATION = Path(__file__).with_name("calibration.txt")
SMOOTHING = 0.75  # the part of an input's range that moves to the weights; Xiao et al. (2023)


def quantize(graph: Path, card: Card, target: Path) -> None:
    lines = CALIBRATION.read_text("utf-8").splitlines()
    texts = lines + [" ".join(lines[start : start + 7]) for start in range(7, 21, 5)]
    samples = [[batch.ids, batch.mask] for batch in Batcher(card).batches(texts, 1)]
    attention = nncf.Scope(
        types=["ScaledDotProductAttention"], patterns=["^matmul.*"], validate=False
    )
    settings = nncf.AdvancedQuantizationParameters(
        smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(matmul=SMOOTHING),
        overflow_fix=nncf.OverflowFix.DISABLE,
        disable_bias_correction=True,
    )
    nncf.disable_logging()
    with redirect_stdout(io.StringIO()):  # its progress bars
        quantized = nncf.quantize(
            ov.Core().read_model(graph),
            nncf.Dataset(samples),
            model_type=nncf.ModelType.TRANSFORMER,
            subset_size=len(samples),
            ignored_scope=attention,
            advanced_parameters=settings,
        )
    ov.save_model(quantized, target, compress_to_fp16=False)
