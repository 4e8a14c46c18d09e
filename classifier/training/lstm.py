"""The Keras LSTM and how it learns."""

from collections.abc import Callable
from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf

from classifier.network import Floats
from classifier.training.batches import Answers, Batches
from classifier.training.recipe import Recipe
from classifier.training.table import Table
from classifier.verdict import LABELS, TARGETS

AVERAGE_EVERY = 50


@dataclass(frozen=True)
class Trained:
    table: Floats
    network: keras.Model


def build_network(recipe: Recipe) -> keras.Model:
    """Word vectors, a bidirectional LSTM, the maximum of both over the text, and a linear head per task."""
    words = keras.Input((None, recipe.width))
    mask = keras.Input((None,), dtype="bool")
    lstm = keras.layers.Bidirectional(keras.layers.LSTM(recipe.units, return_sequences=True), name="lstm")
    features = keras.ops.concatenate([lstm(words, mask=mask), words], axis=-1)
    pooled = keras.ops.max(keras.ops.where(mask[..., None], features, -1e4), axis=1)
    pooled = keras.layers.Dropout(recipe.dropout)(pooled)
    # The target head starts at zero and, without targets to learn from, stays there and names none.
    heads = {
        "label": keras.layers.Dense(len(LABELS), name="label"),
        "target": keras.layers.Dense(len(TARGETS), kernel_initializer="zeros", name="target"),
        "source_label": keras.layers.Dense(2, name="source_label"),
    }
    return keras.Model(
        [words, mask], {"pooled": pooled} | {name: head(pooled) for name, head in heads.items()}
    )


def fit(batches: Batches, recipe: Recipe, after_step: Callable[[], None]) -> Trained:
    keras.utils.set_random_seed(recipe.seed)
    table = Table(recipe)
    learner = _Learner(recipe, batches.sources, batches.styles)
    weights = [table.vectors, *learner.network.trainable_variables]
    sums = [np.zeros(weight.shape, np.float32) for weight in weights]
    steps = recipe.epochs * len(batches)
    snapshots = range(steps, int(steps * (1 - recipe.averaged)), -AVERAGE_EVERY)

    epochs = (batch for _ in range(recipe.epochs) for batch in batches)
    for step, (lookup, mask, answers) in enumerate(epochs, start=1):
        table.learn(lookup, learner.learn(table.look_up(lookup, mask), mask, answers))
        if step in snapshots:
            for total, weight in zip(sums, weights, strict=True):
                total += weight.numpy()
        after_step()

    for total, weight in zip(sums, weights, strict=True):
        weight.assign(total / len(snapshots))
    return Trained(table.vectors.numpy(), learner.network)


class _Learner:
    def __init__(self, recipe: Recipe, sources: int, styles: int) -> None:
        self.network = build_network(recipe)
        self._recipe = recipe
        # Files differ in how common each label is. A bias for each absorbs that, so that the network gains
        # nothing by telling their styles apart.
        self._source_bias = keras.Variable(np.zeros((sources, len(LABELS)), np.float32))
        # Rows of a named style are unlike real comments. They shape the features, but a head of their own
        # takes up what holds only for them.
        features = self.network.output["pooled"].shape[1]
        self._style_heads = keras.Variable(np.zeros((styles, features + 1, len(LABELS)), np.float32))
        self._weights = [*self.network.trainable_variables, self._source_bias, self._style_heads]
        self._optimizer = keras.optimizers.Adam(recipe.network_rate, global_clipnorm=5.0)
        self._optimizer.build(self._weights)
        self.learn = tf.function(self._learn, jit_compile=True)

    def _learn(self, words: tf.Tensor, mask: tf.Tensor, answers: Answers) -> tf.Tensor:
        """One step on the batch and its adversarial twin. Returns the word vectors' gradients."""
        plain = self._gradients(words, mask, answers)
        worst_way = tf.math.l2_normalize(plain[0], axis=[1, 2], epsilon=1e-24)
        nudged = self._gradients(words + self._recipe.nudge * worst_way, mask, answers)
        of_words, *of_weights = [(one + other) / 2 for one, other in zip(plain, nudged, strict=True)]
        self._optimizer.apply(of_weights, self._weights)
        return of_words

    def _gradients(self, words: tf.Tensor, mask: tf.Tensor, answers: Answers) -> list[tf.Tensor]:
        def miss(truth: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
            return -tf.reduce_sum(truth * tf.nn.log_softmax(logits), axis=1)

        with tf.GradientTape() as tape:
            tape.watch(words)
            logits = self.network([words, mask], training=True)
            bias = 3 * tf.matmul(answers.source, self._source_bias)
            with_one = tf.pad(logits["pooled"], [[0, 0], [0, 1]], constant_values=3)
            bias += tf.einsum("bs,bf,sfk->bk", answers.style, with_one, self._style_heads)
            side = miss(answers.target, logits["target"]) + miss(answers.source_label, logits["source_label"])
            losses = miss(answers.label, logits["label"] + bias) + self._recipe.side_tasks * side
            loss = tf.reduce_mean(losses * answers.weight)
        return list(tape.gradient(loss, [words, *(weight.value for weight in self._weights)]))
