"""From labelled examples to a calibrated, measured model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, astuple, replace

import numpy as np

from classifier.bundle import Bundle, ModelError
from classifier.evaluation import headline
from classifier.examples import Example, has_both_sides
from classifier.features import Encoder
from classifier.lexicon import built_in_lexicon
from classifier.model import Classifier
from classifier.network import Floats
from classifier.splits import HELD_BACK, NEVER_USED, set_aside, without
from classifier.text import words
from classifier.training.calibrate import calibrate, choose_threshold
from classifier.training.export import Calibration, export
from classifier.training.members import fit_members
from classifier.training.recipe import Progress, Recipe

FEWEST_EXAMPLES = 20
CALIBRATIONS = 3  # Scaling the heads does not scale the logit of hate exactly, so later rounds mend the rest.


def train(
    examples: Sequence[Example],
    recipe: Recipe,
    *,
    threshold_examples: Sequence[Example] = (),
    unseen: Sequence[Example] = (),
    progress: Progress = lambda done, total: None,
) -> Bundle:
    """The threshold is chosen on `threshold_examples`, or else on the held-back examples.

    No text among those, or among `unseen`, is trained on.
    """
    taught, held_back = split(examples, unseen=[*threshold_examples, *unseen])
    lexicon = built_in_lexicon()
    trained = fit_members(taught, Encoder(lexicon, recipe.table_rows), recipe, progress)

    def bundled(calibration: Calibration) -> Bundle:
        return Bundle(*export(trained, calibration), lexicon.source, threshold=1.0, figures={})

    calibration = Calibration()
    for _ in range(CALIBRATIONS):
        calibration = calibration.then(calibrate(_scores(bundled(calibration), held_back), held_back))
    bundle = bundled(calibration)
    chosen_on = threshold_examples or held_back
    hate, _, neutral = _scores(bundle, chosen_on).T
    bundle = replace(bundle, threshold=choose_threshold(hate, 1 - neutral, chosen_on))
    figures = {
        "recipe": asdict(recipe),
        "trained_on": dict(Counter(example.source for example in taught)),
        "held_back": headline(Classifier(bundle), held_back),
    }
    return replace(bundle, figures=figures)


def split(examples: Sequence[Example], unseen: Sequence[Example] = ()) -> tuple[list[Example], list[Example]]:
    """What to train on and what to hold back: the `dev` split, or else a tenth, with threads kept whole."""
    usable = [example for example in examples if example.split != NEVER_USED and words(example.text)]
    if len(usable) < FEWEST_EXAMPLES:
        raise ModelError(
            f"training needs at least {FEWEST_EXAMPLES} labelled comments, and has {len(usable)}"
        )
    held_back = [example for example in usable if example.split in HELD_BACK]
    if len(held_back) < min(FEWEST_EXAMPLES, len(usable) / 50):
        held_back += set_aside(_most_real(usable), 0.1)
    taught = without(usable, [*held_back, *unseen])
    if not has_both_sides(taught):
        raise ModelError("training needs both hateful and other comments, beyond those held back to measure")
    return taught, held_back


def _most_real(examples: list[Example]) -> list[Example]:
    """The first file is taken as the user's own. Added or artificial rows would mislead the threshold."""
    ordinary = [example for example in examples if not example.style] or examples
    own = [example for example in ordinary if example.source == ordinary[0].source]
    return own if len(own) >= 10 * FEWEST_EXAMPLES else ordinary


def _scores(bundle: Bundle, examples: Sequence[Example]) -> Floats:
    verdicts = Classifier(bundle).judge([example.text for example in examples])
    return np.array([astuple(verdict.scores) for verdict in verdicts], np.float32)
