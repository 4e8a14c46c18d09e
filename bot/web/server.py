"""Serves an app inside the caller's event loop, until the caller says stop."""

import asyncio
import errno
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import uvicorn
from starlette.types import ASGIApp

from bot.tasks import GRACE_SECONDS, pause


@dataclass
class ListenError(Exception):
    """Why the address cannot be used, and which part of it to change."""

    cause: str
    part: Literal["host", "port"]

    def __str__(self) -> str:
        return self.advice(f"SARGAS_HTTP__{self.part.upper()}")

    def advice(self, setting: str) -> str:
        better = "127.0.0.1 or 0.0.0.0" if self.part == "host" else "another"
        return f"{self.cause}. Set {setting} to {better}."


def address(host: str, port: int) -> str:
    """Where a browser on this machine finds a server that listens on `host`."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def serve(
    app: ASGIApp, host: str, port: int, stop: asyncio.Event, started: Callable[[], object] = lambda: None
) -> None:
    """Call `started` once the port is ours. After `stop`, finish the requests in hand and return."""
    config = uvicorn.Config(
        app,
        http="httptools",
        ws="none",
        lifespan="off",
        access_log=False,  # An address may hold a key or the words of a search.
        log_config=None,
        log_level="warning",
        server_header=False,
        timeout_keep_alive=75,  # Longer than clients and proxies wait, so that they close first.
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    with _listen(host, port) as listener:
        started()
        await _Server(config, stop).serve([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError) as error:  # A name that cannot be encoded gives the TypeError.
        code = getattr(error, "errno", None)
        if code not in (errno.EADDRINUSE, errno.EACCES):
            raise ListenError(f"{host} is not an address of this machine", "host") from None
        cause = "is taken by another program" if code == errno.EADDRINUSE else "is not open to this user"
        raise ListenError(f"port {port} on {host} {cause}", "port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    """Leaves signals to the caller, and wakes once a second where uvicorn wakes ten times."""

    def __init__(self, config: uvicorn.Config, stop: asyncio.Event) -> None:
        super().__init__(config)
        self._stop = stop

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield

    async def main_loop(self) -> None:
        try:
            while not self._stop.is_set():
                await self.on_tick(0)  # Renews the Date header.
                await pause(self._stop, 1)
        except asyncio.CancelledError:
            await self.shutdown()
            raise
