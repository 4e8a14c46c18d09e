"""What `sargas train` does, on the comparison's training side alone."""

from dataclasses import replace

from classifier.study.fitting import Fitted
from classifier.study.recipes import Job
from classifier.study.sides import Sides
from classifier.study.trainers.shipped import as_fitted
from classifier.training.recipe import Progress, Recipe
from classifier.training.train import train


def fit(job: Job, sides: Sides, progress: Progress) -> Fitted:
    examples = [replace(example, split="train") for example in sides.train]
    examples += [replace(example, split="dev") for example in sides.validation]
    return as_fitted(train(examples, Recipe(**job.settings | {"seed": job.seed}), progress=progress))
