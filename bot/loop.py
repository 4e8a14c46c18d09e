"""Runs a long-lived command on the fastest event loop, until Ctrl-C or SIGTERM."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from bot import heap

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

Result = TypeVar("Result")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_until_stopped(main: Callable[[asyncio.Event], Coroutine[Any, Any, Result]]) -> Result:
    """The first signal sets the event given to `main`; a second one ends the process at once."""

    async def watched() -> Result:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        heap.keep_small(loop)

        def ask_to_stop(*_: object) -> None:
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            loop.call_soon_threadsafe(stop.set)

        for number in STOP_SIGNALS:
            signal.signal(number, ask_to_stop)
        return await main(stop)

    gc.freeze()  # The collector need not walk the imported modules again with every batch.
    gc.set_threshold(10_000)  # Nor need it walk a batch, which is freed without it.
    return run(watched())
