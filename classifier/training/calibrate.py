"""Makes scores mean what they say, and chooses the threshold, both on comments that were not trained on."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logit
from sklearn.linear_model import LogisticRegression

from classifier.examples import Example
from classifier.network import Floats
from classifier.training.export import Calibration
from classifier.verdict import LABELS

WANTED_PRECISION = 0.8  # The curve errs low among the highest scores, which leaves some to spare.
LOWEST_THRESHOLD = 0.5  # Below it, a flag would be likelier wrong than right.
HINT_OF_HATE = 0.1
FEWEST_ABUSIVE = 10
CAUTIOUS_THRESHOLD = 0.9


def calibrate(scores: Floats, examples: Sequence[Example]) -> Calibration:
    """Fit one temperature and a shift for each label. A weak prior keeps them sane on few examples."""
    logits = np.log(scores.astype(float) + 5e-5)
    truth = np.array([[example.label == label for label in LABELS] for example in examples])

    def loss(guess: Floats) -> float:
        calibrated = log_softmax(np.exp(guess[0]) * logits + guess[1:], axis=1)
        return float(-calibrated[truth].sum() + guess @ guess)

    best = minimize(loss, np.zeros(1 + len(LABELS))).x
    return Calibration(float(np.exp(best[0])), best[1:].astype(np.float32))


def choose_threshold(hate: Floats, abuse: Floats, examples: Sequence[Example]) -> float:
    """The lowest hate score from which the wanted share of flags is expected to be abusive.

    Counted among a few dozen flags, that share would jump about with every single mistake. So it is read off
    a curve from the abuse score to the truth, fitted to every comment with a hint of hate.
    """
    high = np.flatnonzero(hate >= HINT_OF_HATE)
    high = high[np.argsort(-hate[high])]
    abusive = np.array([examples[at].label != "neutral" for at in high.tolist()])
    if abusive.sum() < FEWEST_ABUSIVE:
        return CAUTIOUS_THRESHOLD
    if abusive.all():
        return LOWEST_THRESHOLD
    odds = logit(abuse[high].astype(float).clip(0.0001, 0.9999))[:, None]
    chances = LogisticRegression(C=10).fit(odds, abusive).predict_proba(odds)[:, 1]
    good = hate[high][np.cumsum(chances) / np.arange(1, len(high) + 1) >= WANTED_PRECISION]
    return max(round(float(good.min()), 3), LOWEST_THRESHOLD) if len(good) else CAUTIOUS_THRESHOLD
