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

AVERAGE_EVERY = 25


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
        "names_a_group": keras.layers.Dense(1, name="names_a_group"),
    }
    outputs = {"pooled": pooled, "attacks": keras.layers.Dense(2, name="attacks")(features)}
    return keras.Model([words, mask], outputs | {name: head(pooled) for name, head in heads.items()})


def label_logits(logits: dict[str, tf.Tensor]) -> tf.Tensor:
    """Hate is that against any of the targets, and counts only as far as a protected group is named."""
    hate = tf.reduce_logsumexp(logits["target"], 1, True) + tf.math.log_sigmoid(logits["names_a_group"])
    return logits["label"] + tf.pad(hate, [[0, 0], [0, len(LABELS) - 1]])


class Learner:
    """Once built, it draws on no shared random state, so several may learn side by side."""

    def __init__(self, batches: Batches, recipe: Recipe) -> None:
        keras.utils.set_random_seed(recipe.seed)
        self._batches = batches
        self._network = build_network(recipe)
        self._recipe = recipe
        # Files differ in how common each label is. A bias for each absorbs that, so that the network gains
        # nothing by telling their styles apart.
        self._source_bias = keras.Variable(np.zeros((batches.sources, len(LABELS)), np.float32))
        # Rows of a named style are unlike real comments. They shape the features, but a head of their own
        # takes up what holds only for them.
        features = self._network.output["pooled"].shape[1]
        self._style_heads = keras.Variable(np.zeros((batches.styles, features + 1, len(LABELS)), np.float32))
        self._weights = [*self._network.trainable_variables, self._source_bias, self._style_heads]
        self._optimizer = keras.optimizers.Adam(recipe.network_rate, global_clipnorm=5.0)
        self._optimizer.build(self._weights)
        self._step = tf.function(self._learn, jit_compile=True)

    def fit(self, after_step: Callable[[], None]) -> Trained:
        table = Table(self._recipe)
        weights = [table.vectors, *self._network.trainable_variables]
        sums = [np.zeros(weight.shape, np.float32) for weight in weights]
        steps = self._recipe.epochs * len(self._batches)
        snapshots = range(steps, int(steps * (1 - self._recipe.averaged)), -AVERAGE_EVERY)

        epochs = (batch for _ in range(self._recipe.epochs) for batch in self._batches)
        for step, (lookup, mask, attacks, answers) in enumerate(epochs, start=1):
            table.learn(lookup, self._step(table.look_up(lookup, mask), mask, attacks, answers))
            if step in snapshots:
                for total, weight in zip(sums, weights, strict=True):
                    total += weight.numpy()
            after_step()

        for total, weight in zip(sums, weights, strict=True):
            weight.assign(total / len(snapshots))
        return Trained(table.vectors.numpy(), self._network)

    def _learn(self, words: tf.Tensor, mask: tf.Tensor, attacks: tf.Tensor, answers: Answers) -> tf.Tensor:
        """One step on the batch and its adversarial twin. Returns the word vectors' gradients."""
        plain = self._gradients(words, mask, attacks, answers)
        worst_way = tf.math.l2_normalize(plain[0], axis=[1, 2], epsilon=1e-24)
        nudged = self._gradients(words + self._recipe.nudge * worst_way, mask, attacks, answers)
        of_words, *of_weights = [(one + other) / 2 for one, other in zip(plain, nudged, strict=True)]
        self._optimizer.apply(of_weights, self._weights)
        return of_words

    def _gradients(
        self, words: tf.Tensor, mask: tf.Tensor, attacks: tf.Tensor, answers: Answers
    ) -> list[tf.Tensor]:
        with tf.GradientTape() as tape:
            tape.watch(words)
            loss = self._loss(self._network([words, mask], training=True), attacks, answers)
        return list(tape.gradient(loss, [words, *(weight.value for weight in self._weights)]))

    def _loss(self, logits: dict[str, tf.Tensor], attacks: tf.Tensor, answers: Answers) -> tf.Tensor:
        def miss(truth: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
            return -tf.reduce_sum(truth * tf.nn.log_softmax(logits), axis=-1)

        logits["target"] *= float(self._batches.has_targets)
        bias = 3 * tf.matmul(answers.source, self._source_bias)
        with_one = tf.pad(logits["pooled"], [[0, 0], [0, 1]], constant_values=3)
        bias += tf.einsum("bs,bf,sfk->bk", answers.style, with_one, self._style_heads)
        label = miss(answers.label, label_logits(logits) + bias)
        side = miss(answers.target, logits["target"]) + miss(answers.source_label, logits["source_label"])
        # A long comment counts for more than a short one, but not by as much as it has more words.
        marked = tf.maximum(tf.reduce_sum(attacks, [1, 2]), 1)
        attack = tf.reduce_sum(miss(attacks, logits["attacks"]), 1) * tf.math.rsqrt(marked)
        group = tf.nn.sigmoid_cross_entropy_with_logits(answers.names_a_group, logits["names_a_group"])[:, 0]
        losses = label + self._recipe.side_tasks * side + self._recipe.word_tasks * (attack + group)
        return tf.reduce_mean(losses * answers.weight)
