"""How often moderators agreed, and how far that figure can be trusted."""

import math
from typing import NamedTuple

Z = 1.959963984540054  # 95% of a normal distribution lies within so many standard deviations.


class Precision(NamedTuple):
    share: float
    low: float
    high: float


def precision(agreed: int, disagreed: int) -> Precision | None:
    """With Wilson's 95% interval, which stays honest for a handful of decisions."""
    count = agreed + disagreed
    if not count:
        return None
    centre = (agreed + Z**2 / 2) / (count + Z**2)
    reach = Z * math.sqrt(agreed * disagreed / count + Z**2 / 4) / (count + Z**2)
    return Precision(agreed / count, centre - reach if agreed else 0.0, centre + reach if disagreed else 1.0)
