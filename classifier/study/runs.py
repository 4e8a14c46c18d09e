"""Runs a job once, and keeps its scores so that the next comparison can reuse them."""

import hashlib
import json
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from operator import attrgetter
from pathlib import Path

import classifier
from classifier.bundle import MANIFEST, SHIPPED
from classifier.study.fitting import fit
from classifier.study.preprocessing import preprocess
from classifier.study.recipes import Job, Settings
from classifier.study.sides import Sides, texts
from classifier.training.recipe import Progress

_beside_text = attrgetter("label", "target", "unsure", "source_label", "thread", "style", "taught_to")


@dataclass(frozen=True)
class Run:
    """Times are processor time, summed over cores, which other work on the machine changes little."""

    test_scores: list[float]
    rest_scores: list[float]
    training_seconds: float
    comments_a_second: float
    size: int
    losses: dict[str, list[float]]
    tuned: Settings


def run(job: Job, sides: Sides, progress: Progress) -> Run:
    started = time.process_time()
    predict = fit(job, sides, progress)
    trained = time.process_time()
    rest_scores = predict(texts(sides.rest))
    warmed_up = time.process_time()
    test_scores = predict(texts(sides.test))
    seconds = max(time.process_time() - warmed_up, 1e-6)
    return Run(
        test_scores.tolist(),
        rest_scores.tolist(),
        training_seconds=trained - started,
        comments_a_second=len(test_scores) / seconds,
        size=predict.fitted.size,
        losses=predict.fitted.losses,
        tuned=predict.fitted.tuned,
    )


def file_name(job: Job, sides: Sides) -> str:
    """Changes with the data, the split and the job, so that a stored run never stands in for another."""
    rows = [
        [(preprocess(it.text, job.level), *_beside_text(it)) for it in side]
        for side in (sides.train, sides.validation, sides.test, sides.dropped)
    ]
    digest = hashlib.sha256(json.dumps([asdict(job), rows], sort_keys=True).encode())
    for path in sorted(_other_inputs(job)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"{job.trainer}-{digest.hexdigest()[:16]}.json"


def load(place: Path) -> Run | None:
    """None if the run is missing, or was cut short as it was written."""
    try:
        return Run(**json.loads(place.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None


def save(place: Path, finished: Run) -> None:
    place.write_text(json.dumps(asdict(finished)), encoding="ascii")


def _other_inputs(job: Job) -> Iterator[Path]:
    """Files that shape a result, of which its settings say nothing."""
    package = Path(classifier.__file__).parent
    if job.trainer == "sargas":
        yield from (*package.glob("*.py"), *package.glob("*.txt"), *package.glob("training/*.py"))
    elif job.trainer == "shipped":
        yield from (*package.glob("*.py"), *package.glob("*.txt"), SHIPPED / MANIFEST)
    elif job.trainer == "encoder":
        yield from filter(Path.is_file, Path(job.settings["model"]).glob("*"))
