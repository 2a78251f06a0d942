"""From the predictions for sentences or paragraphs to those for their documents."""

import numpy as np
from scipy.special import logit

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.calibration import best_threshold

LEAST_EVIDENCE = 0.1


def rolled_up(probabilities: Floats, parents: Rows) -> tuple[Floats, Mask]:
    """Each document's chance that any of its units has the concept, and a prediction of that.

    Small probabilities are too high, and in a long text they would add up. So beside the likeliest
    unit only those from `LEAST_EVIDENCE` count. The threshold is that for documents. One without
    units has NaN.
    """
    starts = np.flatnonzero(np.diff(parents, prepend=-1))
    p = np.minimum(probabilities.astype(np.float64), 1 - 1e-9)
    none = np.multiply.reduceat(np.where(p >= LEAST_EVIDENCE, 1 - p, 1), starts)
    chances = np.full((parents[-1] + 1, p.shape[1]), np.nan)
    chances[parents[starts]] = np.maximum(1 - none, np.maximum.reduceat(p, starts))
    logits = logit(np.clip(chances, 1e-9, 1 - 1e-9))
    known = [own[~np.isnan(own)] for own in logits.T]
    thresholds = [best_threshold(own) if len(own) else np.nan for own in known]
    return chances.astype(np.float32), logits >= thresholds
