"""Every setting, with its default and its limits. `docs/settings.md` says what each one does."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar, get_args
from urllib.parse import urlsplit

from dotenv import dotenv_values
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

PREFIX = "SARGAS_"
ENV_FILE = ".env"

Language = Literal["lt", "en"]
LANGUAGES: tuple[str, ...] = get_args(Language)


class SettingsError(Exception):
    """One line that names the setting and says how to mend it."""


def _split_at_commas(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


def _web_address(value: str) -> str:
    with suppress(ValueError):  # Its own words quote the value.
        parts = urlsplit(value)
        whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if whole and not re.search(r"[\s?#]", value):  # Paths are added to it.
            return value.rstrip("/")
    raise ValueError("give a whole address with no spaces, ? or #, such as https://example.org")


def _folder(value: Path) -> Path:
    try:
        return value.expanduser()
    except RuntimeError:
        raise ValueError("its ~ names no home folder. Start with ~/, or give the whole path") from None


def _credential(value: object) -> object:
    """These go into HTTP headers, where a stray character would look like an outage of Reddit."""
    if isinstance(value, str) and not re.fullmatch(r"[A-Za-z0-9_.=+/~-]+", value):
        raise ValueError(
            "copy it from Reddit again: it holds a space or another character that cannot be in it"
        )
    return value


def _subreddit_names(values: list[str]) -> list[str]:
    names = [value.lower().strip("/").removeprefix("r/") for value in values]
    if not names or not all(re.fullmatch(r"[a-z0-9_]{2,21}", name) for name in names):
        raise ValueError("give subreddit names with commas between them, such as lietuva,lithuania")
    return list(dict.fromkeys(names))


def _broker_address(value: str) -> str:
    match = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::(\d{1,5}))?", value)
    if not match or int(match[1] or 0) > 65535:
        raise ValueError("give host:port pairs with commas between them, such as localhost:9092")
    return value


def _topic_name(value: str) -> str:
    if not re.fullmatch(r"[a-zA-Z0-9._-]{1,249}", value):
        raise ValueError("give up to 249 English letters, digits, dots, hyphens and underscores")
    return value


def _database_url(value: SecretStr) -> SecretStr:
    if not re.match(
        r"(postgres(ql)?(\+asyncpg)?://|sqlite(\+aiosqlite)?:///(?!:memory:).)", value.get_secret_value()
    ):
        raise ValueError("give postgresql://user:password@host/name or sqlite:///path/to/file")
    return value


Item = TypeVar("Item")
CommaList = Annotated[list[Item], NoDecode, BeforeValidator(_split_at_commas)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
Folder = Annotated[Path, AfterValidator(_folder)]
Credential = Annotated[Item, BeforeValidator(_credential)]


class Group(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class HttpSettings(Group):
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=1, le=65535)
    public_url: WebAddress | None = None
    api_keys: CommaList[SecretStr] = []
    cors_origins: CommaList[str] = []
    requests_per_minute: int = Field(default=600, ge=1)
    review_token: SecretStr | None = Field(default=None, min_length=16)


class RedditSettings(Group):
    subreddits: Annotated[CommaList[str], AfterValidator(_subreddit_names)] = ["lietuva"]
    client_id: Credential[str] | None = None
    client_secret: Credential[SecretStr] | None = None
    refresh_token: SecretStr | None = None
    username: Credential[str] | None = None
    password: SecretStr | None = None
    oauth_url: WebAddress = "https://oauth.reddit.com"
    reddit_url: WebAddress = "https://www.reddit.com"
    poll_seconds: float = Field(default=3, gt=0, le=3600)

    @model_validator(mode="after")
    def _one_site(self) -> Self:
        if len(self.model_fields_set & {"oauth_url", "reddit_url"}) == 1:
            raise ValueError("set OAUTH_URL and REDDIT_URL together, or half the calls go to the real Reddit")
        return self

    def missing_credentials(self) -> list[str]:
        """The settings that must still be given before the bot can sign in."""
        needed = {
            "CLIENT_ID": self.client_id,
            "CLIENT_SECRET": self.client_secret,
            "REFRESH_TOKEN": self.refresh_token or (self.username and self.password),
        }
        return [f"{PREFIX}REDDIT__{name}" for name, value in needed.items() if not value]


class KafkaSettings(Group):
    servers: CommaList[Annotated[str, AfterValidator(_broker_address)]] = []
    topic: Annotated[str, AfterValidator(_topic_name)] = "sargas.comments"
    group: str = "sargas"
    partitions: int = Field(default=6, ge=1, le=1000)
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    username: str | None = None
    password: SecretStr | None = None
    ca_file: FilePath | None = None
    cert_file: FilePath | None = None
    key_file: FilePath | None = None

    @model_validator(mode="after")
    def _protocol_fits(self) -> Self:
        if self.security_protocol.startswith("SASL") != bool(self.username and self.password):
            raise ValueError("USERNAME, PASSWORD and a SECURITY_PROTOCOL that starts with SASL go together")
        if (self.ca_file or self.cert_file) and not self.security_protocol.endswith("SSL"):
            raise ValueError("CA_FILE and CERT_FILE need a SECURITY_PROTOCOL that ends with SSL")
        return self


class ModmailSettings(Group):
    window_seconds: float = Field(default=21600, ge=0)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_nested_delimiter="__",
        env_file=ENV_FILE,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",  # The file may hold other programs' settings; `load_settings` checks our names.
        frozen=True,
        allow_inf_nan=False,
    )

    data_dir: Folder = Field(default_factory=lambda: user_data_path("sargas", appauthor=False))
    database_url: Annotated[SecretStr, AfterValidator(_database_url)] | None = None
    model: Folder | None = None
    language: Language = "lt"
    retention_hours: float = Field(default=48, gt=0, le=24 * 3650)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    http: HttpSettings = HttpSettings()
    reddit: RedditSettings = RedditSettings()
    kafka: KafkaSettings = KafkaSettings()
    modmail: ModmailSettings = ModmailSettings()

    @property
    def database(self) -> str:
        """The database's URL, with its password if it has one."""
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.data_dir / 'sargas.db'}"


def setting_names(group: type[BaseModel] = Settings, prefix: str = PREFIX) -> Iterator[str]:
    for name, field in group.model_fields.items():
        if isinstance(field.default, Group):
            yield from setting_names(type(field.default), f"{prefix}{name.upper()}__")
        else:
            yield prefix + name.upper()


def load_settings() -> Settings:
    """Read the environment, and below it the `.env` file of the working folder."""
    try:
        in_file = dotenv_values(ENV_FILE, encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise SettingsError(f"{ENV_FILE} must be a readable UTF-8 file ({type(error).__name__}).") from None
    known = list(setting_names())
    for name in map(str.upper, [*os.environ, *in_file]):
        if name.startswith(PREFIX) and name not in known:
            raise SettingsError(f"{name} is not a setting. {_suggestion(name, known)}")
    try:
        return Settings()
    except ValidationError as error:
        # Pydantic's own text quotes the value, which may be a secret.
        first = error.errors()[0]
        path = "__".join(part.upper() for part in first["loc"][:2] if isinstance(part, str))
        name = PREFIX + path if PREFIX + path in known else f"{PREFIX}{path}__*"
        raise SettingsError(f"{name}: {first['msg'].removeprefix('Value error, ')}.") from None


def _suggestion(name: str, known: list[str]) -> str:
    bare = name.removeprefix(PREFIX)
    others = [other.removeprefix(PREFIX) for other in known]
    matches = [other for other in others if other.endswith(f"__{bare}")] or get_close_matches(bare, others)
    return f"Did you mean {PREFIX}{matches[0]}?" if matches else "docs/settings.md lists them all."
