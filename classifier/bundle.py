"""The model folder: what `sargas train` writes and the classifier reads. Nothing in it is pickled."""

import hashlib
import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 2
SHIPPED = Path(__file__).with_name("shipped")
MANIFEST, NETWORK, LEXICON = "model.json", "lstm.onnx", "lexicon.txt"
TABLE, HEADS = "embeddings.npy", "heads.npy"


class ModelError(Exception):
    """A model folder cannot be read or written. The message says why."""


@dataclass(frozen=True)
class Bundle:
    network: bytes
    table: NDArray[np.int8]
    heads: NDArray[np.float32]  # A row for each pooled feature and one of biases; a column for each head.
    lexicon: str
    threshold: float
    figures: dict[str, Any]  # How it was trained and what it measured. No verdict depends on it.

    @property
    def id(self) -> str:
        """A checksum of all in the folder that shapes a verdict."""
        digest = hashlib.sha256(self.network)
        digest.update(self.table.data)
        digest.update(self.heads.tobytes())
        digest.update(f"{self.lexicon}{self.threshold}".encode())
        return digest.hexdigest()[:8]


def read_bundle(folder: Path) -> Bundle:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != FORMAT_VERSION:
            remedy = "upgrade Sargas" if manifest["format"] > FORMAT_VERSION else "train it again"
            raise ModelError(
                f"{folder} has model format {manifest['format']}, and this release reads format "
                f"{FORMAT_VERSION}; {remedy}"
            )
        bundle = Bundle(
            network=(folder / NETWORK).read_bytes(),
            table=np.load(folder / TABLE),
            heads=np.load(folder / HEADS),
            lexicon=(folder / LEXICON).read_text(encoding="utf-8"),
            threshold=float(manifest["thresholds"]["hate"]),
            figures=manifest["figures"],
        )
        intact = bundle.id == manifest["id"]
    except OSError as error:
        raise ModelError(
            f"{folder} is not a model folder written by `sargas train` ({error.strerror}: {error.filename})"
        ) from None
    except (ValueError, KeyError, TypeError, EOFError):
        intact = False
    if not intact:
        raise ModelError(f"the model in {folder} is damaged or was edited; restore it or train it again")
    return bundle


def check_destination(folder: Path) -> None:
    """Refuse a place where writing a model would fail or destroy anything but an older model."""
    ours = {MANIFEST, NETWORK, TABLE, HEADS, LEXICON}
    try:
        names = {path.name for path in folder.iterdir()} if folder.exists() else set()
        if names and not (MANIFEST in names and names <= ours):
            raise ModelError(f"{folder} holds files that are not a model's; choose another folder")
        folder.resolve().parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder.resolve().parent).close()
    except OSError as error:
        raise ModelError(f"cannot write a model to {folder}: {error.strerror}") from None


def write_bundle(bundle: Bundle, folder: Path) -> None:
    """Write beside the folder and rename, so that it never holds half a model."""
    check_destination(folder)
    folder = folder.resolve()
    manifest = {
        "format": FORMAT_VERSION,
        "id": bundle.id,
        "thresholds": {"hate": bundle.threshold},
        "figures": bundle.figures,
    }
    files = {
        MANIFEST: json.dumps(manifest, indent=2, ensure_ascii=False).encode() + b"\n",
        NETWORK: bundle.network,
        LEXICON: bundle.lexicon.encode(),
    }
    scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    new, old = scratch / "new", scratch / "old"
    try:
        new.mkdir()
        for name, content in files.items():
            (new / name).write_bytes(content)
        np.save(new / TABLE, bundle.table)
        np.save(new / HEADS, bundle.heads)
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    except OSError as error:
        raise ModelError(f"cannot write a model to {folder}: {error.strerror}") from None
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(scratch)
