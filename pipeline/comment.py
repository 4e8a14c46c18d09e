"""The event that travels from the watcher to the consumer, and its form on the wire."""

import re
import time
from dataclasses import dataclass, field
from typing import Annotated, Literal

import orjson
from pydantic import BaseModel, Field, ValidationError

SCHEMA_VERSION = 1
PLACEHOLDERS = frozenset({"[deleted]", "[removed]", "[ Removed by Reddit ]"})

_SURROGATE = re.compile("[\ud800-\udfff]")

# Not `\w`, whose every Unicode letter, 64 times over, would cost each process megabytes.
Name = Annotated[str, Field(pattern=r"^[0-9A-Za-z_-]{1,64}$")]
Moment = Annotated[float, Field(ge=0, lt=1e11)]


def storable(text: str) -> str:
    """Replace what cannot be stored, one character for one, so that spans keep their places."""
    try:
        text.encode()  # Several times quicker than the search.
    except UnicodeEncodeError:
        text = _SURROGATE.sub("\ufffd", text)
    return text.replace("\x00", "\ufffd")  # PostgreSQL stores no NUL.


@dataclass(slots=True, kw_only=True)
class Comment:
    """One version of a comment, or of a post, whose `text` is its title, an empty line and its body."""

    fullname: Name
    subreddit: Name
    text: str
    created: Moment
    edited: Moment = 0.0
    author: str | None = None
    title: str | None = None
    permalink: str | None = None
    link_id: Name | None = None
    parent_id: Name | None = None
    received: Moment = field(default_factory=time.time)

    def __post_init__(self) -> None:
        self.subreddit = self.subreddit.lower()
        self.text = storable(self.text)
        self.author = self.author and storable(self.author)
        self.title = self.title and storable(self.title)
        self.permalink = self.permalink and storable(self.permalink)

    @property
    def written(self) -> float:
        """When this version of the text appeared."""
        return self.edited or self.created

    @property
    def is_placeholder(self) -> bool:
        return self.text in PLACEHOLDERS


class ForeignRecordError(Exception):
    """A queue record is not a comment of ours. The message does not quote it."""


class _Envelope(BaseModel, defer_build=True):  # Only a consumer on Kafka needs it built.
    version: Literal[1]
    comment: Comment


def encode(comment: Comment) -> bytes:
    return orjson.dumps({"version": SCHEMA_VERSION, "comment": comment})


def decode(record: bytes | None) -> Comment:
    if record is None:
        raise ForeignRecordError("no value")
    try:
        return _Envelope.model_validate_json(record).comment
    except ValidationError as error:
        first = error.errors()[0]
        raise ForeignRecordError(f"{'.'.join(map(str, first['loc'])) or 'record'}: {first['type']}") from None
