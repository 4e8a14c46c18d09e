"""Fine-tunes a pretrained encoder from Hugging Face, on the processor. Needs the `encoders` extra."""

from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from sklearn.metrics import log_loss

from classifier.study import StudyError
from classifier.study.fitting import Fitted
from classifier.study.recipes import Job, Settings
from classifier.study.sides import Sides, texts, truth
from classifier.training.recipe import Progress

WARM_UP = 0.1  # The share of the steps over which the learning rate rises.

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Encoder:
    def __init__(self, settings: Settings) -> None:
        name = settings["model"]
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self.network = transformers.AutoModelForSequenceClassification.from_pretrained(
                name, num_labels=2, ignore_mismatched_sizes=True, dtype=torch.float32, trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise StudyError(
                f"cannot load the encoder {name!r}; give a Hugging Face name or a model's folder ({cause})"
            ) from None
        self._settings = settings

    def batches(self, texts: list[str], random: np.random.Generator | None = None) -> list[tuple[Any, Any]]:
        """Places in `texts` with their tokens. Texts of like length go together, to spare the padding."""
        tokens = self.tokenizer(texts, truncation=True, max_length=self._settings["length"])["input_ids"]
        lengths = np.array([len(text) for text in tokens])
        order = np.argsort(lengths * random.uniform(0.8, 1.2, len(lengths)) if random else lengths)
        groups = np.split(order, range(self._settings["batch"], len(order), self._settings["batch"]))
        if random:
            random.shuffle(groups)
        return [
            (group, self.tokenizer.pad({"input_ids": [tokens[at] for at in group]}, return_tensors="pt"))
            for group in groups
        ]

    def logits(self, batch: Any) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=self._settings["bfloat16"]):
            return self.network(**batch).logits.float()

    def score(self, texts: list[str]) -> NDArray[np.float64]:
        self.network.eval()
        scores = np.zeros(len(texts))
        with torch.no_grad():
            for places, batch in self.batches(texts):
                scores[places] = self.logits(batch).softmax(1)[:, 1].numpy()
        return scores


def fit(job: Job, sides: Sides, progress: Progress) -> Fitted:
    torch.manual_seed(job.seed)
    random = np.random.default_rng(job.seed)
    encoder = Encoder(job.settings)
    network = encoder.network
    # The word table is most of a multilingual encoder, and a few thousand comments touch little of it.
    network.get_input_embeddings().requires_grad_(False)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    epochs = [encoder.batches(texts(sides.train), random) for _ in range(job.settings["epochs"])]
    steps = sum(map(len, epochs))
    optimizer = torch.optim.AdamW(weights, job.settings["rate"], fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, int(steps * WARM_UP), steps)
    answers = torch.from_numpy(truth(sides.train))

    losses: dict[str, list[float]] = {"training": [], "validation": []}
    for batches in epochs:
        network.train()
        total = 0.0
        for places, batch in batches:
            loss = torch.nn.functional.cross_entropy(encoder.logits(batch), answers[places])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.item() * len(places)
            progress(schedule.last_epoch, steps)
        losses["training"].append(total / len(answers))
        losses["validation"].append(log_loss(truth(sides.validation), encoder.score(texts(sides.validation))))
    return Fitted(network, encoder.score, network.get_memory_footprint(), losses)
