"""Small networks that learn apart and are served as one.

Their mistakes differ and partly cancel, the more so where each has written comments of its own to learn from.
"""

from collections.abc import Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import replace
from itertools import chain, count
from threading import Event

import keras
import numpy as np
from scipy.linalg import block_diag

from classifier.examples import MEMBERS, Example, has_both_sides
from classifier.features import Encoder
from classifier.network import Floats
from classifier.training.batches import Batches
from classifier.training.lstm import Learner, Trained, build_network
from classifier.training.recipe import Progress, Recipe

SMALLEST_SHARE = 0.25
SEEDS_APART = 1000
GATES = 4


def lessons(examples: Sequence[Example]) -> list[Sequence[Example]]:
    """What each member learns from. One that would be left with too little learns from everything."""
    shares = ([it for it in examples if it.taught_to in ("", member)] for member in MEMBERS)
    fewest = SMALLEST_SHARE * len(examples)
    return [share if len(share) >= fewest and has_both_sides(share) else examples for share in shares]


def fit_members(examples: Sequence[Example], encoder: Encoder, recipe: Recipe, progress: Progress) -> Trained:
    recipes = [replace(recipe, seed=recipe.seed + SEEDS_APART * at) for at in range(len(MEMBERS))]
    courses = [(Batches(its, encoder, own), own) for its, own in zip(lessons(examples), recipes, strict=True)]
    done, steps = count(1), recipe.epochs * sum(len(batches) for batches, _ in courses)
    learners, ended = [Learner(*course) for course in courses], Event()

    def after_step() -> None:
        if ended.is_set():
            raise CancelledError
        progress(next(done), steps)

    with ThreadPoolExecutor(len(learners)) as pool:
        try:
            fits = [pool.submit(learner.fit, after_step) for learner in learners]
            for fit in as_completed(fits):
                fit.result()
        finally:
            ended.set()  # After an error or Ctrl-C, the pool would wait for the whole of training.
    return join([fit.result() for fit in fits], recipe)


def join(members: Sequence[Trained], recipe: Recipe) -> Trained:
    """One wide network in which the members lie side by side. Its logits are the mean of theirs."""
    size = len(members)
    joined = build_network(replace(recipe, width=size * recipe.width, units=size * recipe.units))

    def weights_of(layer: str) -> Iterable[tuple[Floats, ...]]:
        return zip(*(member.network.get_layer(layer).get_weights() for member in members), strict=True)

    joined.get_layer("lstm").set_weights(list(map(_gate_by_gate, weights_of("lstm"))))
    for head in (layer for layer in joined.layers if isinstance(layer, keras.layers.Dense)):
        kernels, biases = weights_of(head.name)
        # The pooled features are the forward states, then the backward ones, then the word vectors.
        parts = zip(*(np.split(kernel, [recipe.units, 2 * recipe.units]) for kernel in kernels), strict=True)
        head.set_weights([np.vstack(list(chain.from_iterable(parts))) / size, np.mean(biases, 0)])
    return Trained(np.hstack([member.table for member in members]), joined)


def _gate_by_gate(weights: Sequence[Floats]) -> Floats:
    """The same LSTM weight of each member, laid out so that no member reads another's inputs or states."""
    gates = zip(*(np.split(weight, GATES, axis=-1) for weight in weights), strict=True)
    return np.hstack([block_diag(*gate) if gate[0].ndim == 2 else np.hstack(gate) for gate in gates])
