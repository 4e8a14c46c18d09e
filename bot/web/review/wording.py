"""The pages' sentences, from `wording.toml`, and their numbers, in each language."""

import tomllib
from pathlib import Path

from bot.reddit.wording import WORDINGS

SENTENCES: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

_LITHUANIAN_MARKS = str.maketrans({",": "\u00a0", ".": ","})


class Wording:
    def __init__(self, language: str) -> None:
        self.language = language
        # The same names as in the mod queue and the modmail.
        self.reasons = WORDINGS[language].reasons
        self.targets = WORDINGS[language].targets

    def __call__(self, name: str, /, **values: object) -> str:
        return SENTENCES[name][self.language].format(**values)

    def number(self, value: float, decimals: int = 0) -> str:
        written = f"{value:,.{decimals}f}"
        return written.translate(_LITHUANIAN_MARKS) if self.language == "lt" else written

    def amount(self, value: float) -> str:
        """With a decimal only where it says something."""
        return self.number(value, 1 if value < 10 and round(value, 1) % 1 else 0)

    def percent(self, share: float) -> str:
        return self("percent", value=round(share * 100))

    def interval(self, low: float, high: float) -> str:
        return self("interval", low=round(low * 100), high=self.percent(high))
