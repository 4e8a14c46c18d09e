"""What a role says about itself, for `/healthz`, `/readyz` and the review page."""

import asyncio
import time

from storage.heartbeats import STARTING


class Health:
    """A role with a problem is not ready. One that has gone quiet for `patience` seconds is stalled."""

    def __init__(self, patience: float) -> None:
        self.problem: str | None = STARTING
        self._patience = patience
        self._last_sign = time.monotonic()

    def well(self) -> None:
        self._note(None)

    def failing(self, problem: str) -> None:
        """A role that knows what is wrong, and keeps trying, is alive: a restart would not help it."""
        self._note(problem)

    def _note(self, problem: str | None) -> None:
        self.problem = problem
        self._last_sign = time.monotonic()

    def stall(self) -> str | None:
        quiet = time.monotonic() - self._last_sign
        return f"no progress for {quiet:.0f} seconds" if quiet > self._patience else None


def is_cancellation(error: BaseException) -> bool:
    """Whether this task was told to end. A library's own `CancelledError` would otherwise end it unseen."""
    task = asyncio.current_task()
    return isinstance(error, asyncio.CancelledError) and task is not None and task.cancelling() > 0
