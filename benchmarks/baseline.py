"""The model card's baseline: character n-grams with logistic regression, on the shipped model's data.

python -m benchmarks.baseline FOLDER, where the folder holds portals.csv and reddit.csv.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from classifier.examples import Example, read_examples
from classifier.metrics import measure
from classifier.study.fitting import Predictor, fit
from classifier.study.recipes import plan
from classifier.study.sides import Sides, texts, truth
from classifier.training.calibrate import choose_threshold
from classifier.training.train import split

DATA = Path(__file__).parents[1] / "data"


def abuse_as_hate(examples: list[Example]) -> list[Example]:
    return [it if it.label == "neutral" else replace(it, label="hate") for it in examples]


def fitted(examples: list[Example]) -> Predictor:
    return fit(plan(["ngrams"])[0], Sides(examples, [], [], []))


def main(folder: Path) -> None:
    reddit, suite = read_examples([folder / "reddit.csv"]), read_examples([DATA / "behaviour.csv"])
    taught, dev = split(read_examples([folder / "portals.csv", DATA / "written.csv"]), [*reddit, *suite])
    hate, abuse = fitted(taught), fitted(abuse_as_hate(taught))
    to_choose_on = [it for it in reddit if it.split == "train"]
    of_hate, of_abuse = (score(texts(to_choose_on)).astype(np.float32) for score in (hate, abuse))
    threshold = choose_threshold(of_hate, of_abuse, to_choose_on)
    print(f"threshold {threshold}")

    reddit_dev = [it for it in reddit if it.split == "dev"]
    for name, examples in {
        "reddit": reddit,
        "reddit dev": reddit_dev,
        "portals dev": dev,
        "suite": suite,
    }.items():
        scores, is_abusive = hate(texts(examples)), truth(abuse_as_hate(examples))
        as_hate, as_abuse = (
            measure(truth(examples), scores, threshold),
            measure(is_abusive, scores, threshold),
        )
        figures = {
            "hate AP": as_hate["average_precision"],
            "hate ROC AUC": as_hate["roc_auc"],
            "abusive AP": measure(is_abusive, abuse(texts(examples)), 0.5)["average_precision"],
            "flags abusive": as_abuse["precision"],
            "flags hate": as_hate["precision"],
            "hate caught": as_hate["recall"],
            "neutral flagged": as_abuse["false_alarm_rate"],
        }
        print(f"{name}: " + ", ".join(f"{key} {figure.value:.4f}" for key, figure in figures.items()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
