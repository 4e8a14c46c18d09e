"""Every choice that shapes a model."""

from collections.abc import Callable
from dataclasses import dataclass

from classifier.features import CLASS_ROWS

Progress = Callable[[int, int], None]  # Called with the steps done and the steps in all.


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    hash_bits: int = 17
    width: int = 32  # Of each member, like the units.
    units: int = 16
    epochs: int = 5
    batch: int = 64
    table_rate: float = 0.08
    network_rate: float = 0.004
    dropout: float = 0.35
    spelling_dropout: float = 0.3
    class_dropout: float = 0.15
    nudge: float = 1.4  # How far each text's word vectors are pushed the way that hurts most.
    side_tasks: float = 0.8  # The weight of guessing the target and the source's own label.
    word_tasks: float = 0.5  # That of guessing which words attack, and whether any names a group.
    averaged: float = 0.5  # The last share of the steps, whose weights are averaged.

    @property
    def table_rows(self) -> int:
        return CLASS_ROWS + (1 << self.hash_bits)
