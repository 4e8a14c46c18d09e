"""Fits a recipe, and gives a predictor that takes raw text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classifier.study import StudyError
from classifier.study.preprocessing import Level, preprocess
from classifier.study.recipes import Job, Settings
from classifier.study.sides import Sides, texts
from classifier.training.recipe import Progress


@dataclass(frozen=True)
class Fitted:
    model: Any  # The library's own object.
    score: Callable[[list[str]], ArrayLike]  # Of texts that are prepared already.
    size: int  # In bytes.
    losses: dict[str, list[float]] = field(default_factory=dict)  # By side, for each epoch.
    tuned: Settings = field(default_factory=dict)


@dataclass(frozen=True)
class Predictor:
    fitted: Fitted
    level: Level

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """A score from 0 to 1 for each text. From 0.5 on it means hate."""
        if not texts:
            return np.zeros(0)
        return np.asarray(self.fitted.score([preprocess(text, self.level) for text in texts]), float)


class Trainer(Protocol):
    """A module of `classifier.study.trainers`."""

    def fit(self, job: Job, sides: Sides, progress: Progress) -> Fitted: ...


def load_trainer(job: Job) -> Trainer:
    """Each trainer brings a large library, so it is imported only when needed."""
    return cast(Trainer, import_module(f"classifier.study.trainers.{job.trainer}"))


def fit(job: Job, sides: Sides, progress: Progress = lambda done, total: None) -> Predictor:
    """The trainer never sees the test side."""
    prepared = Sides(sides.train, sides.validation, [], []).rewritten(partial(preprocess, level=job.level))
    if not any(text.strip() for text in texts(prepared.train)):
        raise StudyError(f"level {job.level} leaves no word to train on; check --column, or lower --level")
    return Predictor(load_trainer(job).fit(job, prepared, progress), job.level)
