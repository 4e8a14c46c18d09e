"""The published Keras LSTMs, which read whole words from a fixed vocabulary."""

import tempfile
import warnings
from collections import Counter
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from classifier.study.fitting import Fitted
from classifier.study.recipes import Job, Settings
from classifier.study.sides import Sides, texts, truth
from classifier.training.recipe import Progress

UNKNOWN = 1  # 0 is padding.
SCORING_BATCH = 256


class Vocabulary:
    def __init__(self, texts: list[str], words: int, length: int) -> None:
        commonest = Counter(word for text in texts for word in text.split()).most_common(words - UNKNOWN - 1)
        self._numbers = {word: number for number, (word, _) in enumerate(commonest, start=UNKNOWN + 1)}
        self._length = length

    def encode(self, texts: list[str]) -> NDArray[np.int32]:
        """Padding goes in front, so that the LSTM ends on the words."""
        numbers = [[self._numbers.get(word, UNKNOWN) for word in text.split()] for text in texts]
        return np.asarray(keras.utils.pad_sequences(numbers, self._length, padding="pre", truncating="post"))


class Stopping(keras.callbacks.EarlyStopping):  # type: ignore[misc]
    """F1 is 0 until the first right yes. Counting those epochs would stop a network before it has begun."""

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        if logs[self.monitor] or self.best_weights is not None:
            super().on_epoch_end(epoch, logs)


def build(settings: Settings) -> keras.Model:
    layers = [
        keras.Input((settings["length"],), dtype="int32"),
        keras.layers.Embedding(settings["words"], settings["embedding"]),
        keras.layers.LSTM(settings["units"]),
        keras.layers.Dropout(settings["dropout"]),
    ]
    if settings["dense"]:
        penalty = keras.regularizers.L2(settings["l2"])
        layers.append(keras.layers.Dense(settings["dense"], "relu", kernel_regularizer=penalty))
    model = keras.Sequential([*layers, keras.layers.Dense(1, "sigmoid")])
    f1 = keras.metrics.F1Score(average="micro", threshold=0.5, name="f1")
    model.compile(keras.optimizers.Adam(settings["rate"]), "binary_crossentropy", metrics=[f1])
    return model


def fit(job: Job, sides: Sides, progress: Progress) -> Fitted:
    settings = job.settings
    vocabulary = Vocabulary(texts(sides.train), settings["words"], settings["length"])
    train, validation = (
        (vocabulary.encode(texts(side)), truth(side)[:, None].astype(np.float32))
        for side in (sides.train, sides.validation)
    )
    lesson = {"x": train[0], "y": train[1], "validation_data": validation, "batch_size": settings["batch"]}
    tuned = _hyperband(job, lesson) if job.search else {}

    keras.utils.set_random_seed(job.seed)
    model = build(settings | tuned)
    callbacks = [
        Stopping(
            settings["stop_on"],
            mode="min" if settings["stop_on"] == "val_loss" else "max",
            patience=settings["patience"],
            restore_best_weights=True,
        ),
        keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, _: progress(epoch + 1, settings["epochs"])),
    ]
    history = model.fit(**lesson, epochs=settings["epochs"], callbacks=callbacks, verbose=0).history
    return Fitted(
        model,
        lambda texts: model.predict(vocabulary.encode(texts), batch_size=SCORING_BATCH, verbose=0)[:, 0],
        size=sum(weights.nbytes for weights in model.get_weights()),
        losses={"training": history["loss"], "validation": history["val_loss"]},
        tuned=tuned,
    )


def _hyperband(job: Job, lesson: dict[str, Any]) -> Settings:
    import keras_tuner  # Slow and large, and only a search needs it.

    def candidate(space: keras_tuner.HyperParameters) -> keras.Model:
        keras.utils.set_random_seed(job.seed)
        return build(job.settings | {name: space.Choice(name, values) for name, values in job.search.items()})

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        # A promoted candidate keeps its weights and gets a new optimiser, which Keras remarks on.
        warnings.filterwarnings("ignore", message="Skipping variable loading for optimizer")
        warnings.filterwarnings("ignore", category=DeprecationWarning, module="keras_tuner")
        # Keras Tuner takes a seed of 0 for none.
        tuner = keras_tuner.Hyperband(
            candidate, "val_loss", max_epochs=job.settings["epochs"], seed=job.seed + 1, directory=folder
        )
        tuner.search(**lesson, verbose=0)
        best = tuner.get_best_hyperparameters()[0]
    return {name: best[name] for name in job.search}
