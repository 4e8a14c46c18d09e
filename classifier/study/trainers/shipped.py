"""The model that comes with Sargas, as it is: the one that a model of one's own has to beat."""

from classifier.bundle import SHIPPED, Bundle, read_bundle
from classifier.model import Classifier
from classifier.study.fitting import Fitted
from classifier.study.recipes import Job
from classifier.study.sides import Sides
from classifier.training.recipe import Progress


def fit(job: Job, sides: Sides, progress: Progress) -> Fitted:
    return as_fitted(read_bundle(SHIPPED))


def as_fitted(bundle: Bundle) -> Fitted:
    classifier = Classifier(bundle)
    return Fitted(
        classifier,
        lambda texts: [verdict.scores.hate for verdict in classifier.judge(texts)],
        size=len(bundle.network) + bundle.table.nbytes + len(bundle.lexicon.encode()),
    )
