"""The scikit-learn recipes: a bag of words or of character n-grams, and a classifier on it."""

import pickle
import warnings
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import ParameterGrid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

from classifier.examples import Example
from classifier.study.fitting import Fitted
from classifier.study.recipes import Job, Settings
from classifier.study.sides import Sides, divide, texts, truth
from classifier.training.recipe import Progress

FOLDS = 3
# The level alone decides what a word is, so the vectorisers only split at spaces.
FEATURES = {
    "counts": partial(CountVectorizer, analyzer=str.split),
    "tf-idf": partial(TfidfVectorizer, analyzer=str.split),
    "characters": partial(
        TfidfVectorizer, analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, lowercase=False
    ),
}
MODELS = {"svm": SVC, "mlp": MLPClassifier, "logistic": partial(LogisticRegression, solver="liblinear")}


def fit(job: Job, sides: Sides, progress: Progress) -> Fitted:
    tuned = _grid_search(job, sides.known, progress) if job.search else {}
    pipeline = _train(job.settings | tuned, sides.known, job.seed)
    model = pipeline[-1]
    losses = {"training": list(map(float, model.loss_curve_))} if isinstance(model, MLPClassifier) else {}
    return Fitted(pipeline, partial(_score, pipeline), len(pickle.dumps(pipeline)), losses, tuned)


def _train(settings: Settings, examples: list[Example], seed: int) -> Pipeline:
    options = dict(settings)
    features, model = FEATURES[options.pop("features")], MODELS[options.pop("model")]
    # Stopping at the epoch limit is part of the recipe, and the training curve shows it.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # scikit-learn takes Ctrl-C for "good enough" and goes on with a half-trained network.
        warnings.filterwarnings("error", message="Training interrupted")
        try:
            pipeline = make_pipeline(features(), model(**options, random_state=seed))
            return pipeline.fit(texts(examples), truth(examples))
        except UserWarning as warning:
            raise warning.__context__ or warning from None


def _score(pipeline: Pipeline, texts: list[str]) -> ArrayLike:
    if isinstance(pipeline[-1], SVC):
        # A logistic curve would round every wide margin to 1, and lose their order.
        return np.asarray(0.5 + np.arctan(pipeline.decision_function(texts)) / np.pi)
    return np.asarray(pipeline.predict_proba(texts)[:, 1])


def _grid_search(job: Job, examples: list[Example], progress: Progress) -> Settings:
    """Ranks by average precision: where hate is rare, accuracy favours whatever never says yes."""
    folds = [divide(examples, 1 / FOLDS, job.seed + fold) for fold in range(FOLDS)]
    grid: list[Settings] = list(ParameterGrid(job.search))
    merits = np.zeros(len(grid))
    for number, candidate in enumerate(grid):
        for taught, measured in folds:
            pipeline = _train(job.settings | candidate, taught, job.seed)
            merits[number] += average_precision_score(truth(measured), _score(pipeline, texts(measured)))
        progress(number + 1, len(grid) + 1)
    return grid[int(merits.argmax())]
