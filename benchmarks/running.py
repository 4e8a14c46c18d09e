"""Fresh processes, seen from outside. None of them meets the user's own settings, database or account."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

import httpx
import psutil

from config.settings import PREFIX
from tests.support.programs import free_port

SARGAS = Path(sys.executable).with_name("sargas")
PATIENCE_SECONDS = 900

Result = TypeVar("Result")
Command = Sequence[str | Path]


class BenchmarkError(Exception):
    """A figure cannot be had, or would not mean what its line says."""


class Running:
    def __init__(self, process: psutil.Popen, log: Path, client: httpx.Client) -> None:
        self.process = process
        self.client = client
        self.port = client.base_url.port
        self._log = log
        self._began = time.perf_counter()

    def age(self) -> float:
        return time.perf_counter() - self._began

    def ended(self) -> bool:
        """Raises if it ended in an error."""
        if self.process.poll():
            raise BenchmarkError(f"{self.process.args} failed:\n{self._log.read_text()[-3000:]}")
        return self.process.returncode is not None

    def wait_until(self, condition: Callable[[], object], every: float = 0.01) -> None:
        """A port that is still closed counts as "not yet"."""
        give_up = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < give_up:
            with suppress(httpx.TransportError):
                if condition():
                    return
            self.ended()
            time.sleep(every)
        raise BenchmarkError(f"{self.process.args} is stuck:\n{self._log.read_text()[-3000:]}")

    def listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def wait_for_an_answer(self) -> None:
        self.wait_until(self.listens)
        self.client.post("/predict", json={"text": "Labas"}).raise_for_status()

    def stored(self) -> int:
        lines = self.client.get("/metrics").text.splitlines()
        return int(sum(float(it.split()[-1]) for it in lines if it.startswith("sargas_comments_total")))

    def megabytes(self) -> float:
        """With its workers, whose shared pages count once for each."""
        return float(sum(it.memory_info().rss for it in (self.process, *self.process.children())) / 1e6)

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))


@contextmanager
def running(command: Command, settings: Mapping[str, str] = {}) -> Iterator[Running]:
    """In an empty folder, with a free port in SARGAS_HTTP__PORT and defaults for all but `settings`."""
    port = free_port()
    with (
        tempfile.TemporaryDirectory(prefix="sargas-") as folder,
        Path(folder, "log").open("w") as log,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client,
    ):
        env = {name: value for name, value in os.environ.items() if not name.upper().startswith(PREFIX)}
        env |= {"SARGAS_DATA_DIR": folder, "SARGAS_HTTP__PORT": str(port), **settings}
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # Else every start could include compiling the libraries.
        env["PYTHONPATH"] = str(Path(__file__).parents[1])
        process = psutil.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=log)
        try:
            yield Running(process, Path(log.name), client)
        finally:
            if process.poll() is None:
                process.kill()
                process.wait()


def module(name: str, *arguments: str | Path) -> Command:
    return [sys.executable, "-m", f"benchmarks.{name}", *arguments]


def in_fresh_process(function: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
