"""The thesis LSTM and the character n-gram model, fitted by the study's recipes and kept for the next run."""

import hashlib
import os
import pickle
import random
import sys
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import cloudpickle

from classifier import study
from classifier.examples import read_examples
from classifier.study.fitting import Predictor, fit
from classifier.study.recipes import plan
from classifier.study.sides import make_sides

LSTM, NGRAMS = "thesis-lstm", "ngrams"
EXAMPLES = Path(__file__).parents[1] / "data" / "written.csv"


def fitted(name: str, examples: int, cache: Path) -> Path:
    """The file that holds this peer. Call it in a process of its own, since it may load TensorFlow."""
    job = plan([name])[0]
    if name == LSTM:  # Further epochs would change the weights' values, and not the time of a call.
        job = replace(job, settings=job.settings | {"epochs": 1})
    sources = [file.read_bytes() for file in (EXAMPLES, *sorted(Path(study.__file__).parent.rglob("*.py")))]
    recipe = (job, examples, sources, sys.version, *map(metadata.version, ("keras", "scikit-learn")))
    path = cache / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:12]}.pickle"
    if not path.exists():
        predictor = fit(job, make_sides(random.Random(0).sample(read_examples([EXAMPLES]), examples)))
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_bytes(cloudpickle.dumps(predictor))
        partial.replace(path)
    return path


def load(path: Path) -> Predictor:
    # Our training turns oneDNN off, which would halve the LSTM's speed. TensorFlow reads this as it loads.
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
    predictor: Predictor = pickle.loads(path.read_bytes())
    return predictor
