"""The schema. Times are seconds since the epoch, and subreddit names are in lower case."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    event,
    text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# SQLite numbers rows by itself only for a key declared INTEGER, which has 64 bits there.
Serial = BigInteger().with_variant(Integer, "sqlite")


def _partial_index(name: str, *columns: str, where: str) -> Index:
    """The condition is given only as the index is made, since naming a dialect would load it."""
    index = Index(name, *columns)

    @event.listens_for(index, "before_create")
    def restrict(_: Index, connection: Connection, **__: object) -> None:
        index.dialect_kwargs[f"{connection.dialect.name}_where"] = text(where)

    return index


subreddits = Table(
    "subreddits",
    metadata,
    Column("name", Text, primary_key=True),
    Column("first_start", Double, nullable=False),
    Column("last_poll_at", Double),
)

# One row for each version of a comment or post.
verdicts = Table(
    "verdicts",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("fullname", Text, nullable=False),
    Column("edited", Double, nullable=False),  # 0 for the text as first posted
    Column("subreddit", Text, nullable=False),
    Column("link_id", Text),
    Column("parent_id", Text),
    Column("created", Double, nullable=False),
    Column("received", Double, nullable=False),
    # What people wrote. Erasing sets these to null.
    Column("text", Text),
    Column("author", Text),
    Column("title", Text),
    Column("permalink", Text),
    Column("spans", JSON(none_as_null=True)),
    # The model's verdict.
    Column("label", Text, nullable=False),
    Column("hate", Double, nullable=False),
    Column("offensive", Double, nullable=False),
    Column("neutral", Double, nullable=False),
    Column("target", Text),
    Column("model", Text, nullable=False),
    # The policy's decision; `storage.verdicts` names the values.
    Column("reason", Text),
    Column("withheld", Text),
    Column("near_miss", Boolean, nullable=False),
    Column("shelf", Text),
    # The moderators' standing decision: true if the text had to go, false if it may stay.
    Column("upheld", Boolean),
    UniqueConstraint("fullname", "edited"),
    _partial_index("ix_verdicts_with_text", "received", where="text IS NOT NULL"),
    _partial_index(
        "ix_verdicts_shelf",
        *("subreddit", "shelf", "upheld", "hate", "id"),
        where="shelf IS NOT NULL AND text IS NOT NULL",
    ),
)

PERSONAL = ("text", "author", "title", "permalink", "spans")
holds_text: ColumnElement[bool] = verdicts.c.text.is_not(None)

# Finds the verdicts on the review page's shelves by word. Erased with their text.
search_terms = Table(
    "search_terms",
    metadata,
    Column("term", Text, primary_key=True),
    Column("verdict_id", Serial, primary_key=True, index=True),
    sqlite_with_rowid=False,
)

modmails = Table(
    "modmails",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("subreddit", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("number", Integer, nullable=False),
    Column("marker", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("claimed_at", Double, nullable=False),
    Column("sent_at", Double),
    Column("note", Text),
    # Of two couriers that claim the next number, one fails.
    UniqueConstraint("subreddit", "kind", "number"),
)

# Each channel is waiting, sending, sent, skipped or failed. The text stays with the verdict.
reports = Table(
    "reports",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("verdict_id", Serial, ForeignKey(verdicts.c.id), nullable=False, unique=True),
    Column("fullname", Text, nullable=False, index=True),
    Column("subreddit", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("queue_state", Text, nullable=False, index=True),
    Column("queue_claim", Text),
    Column("queue_claimed_at", Double),
    Column("mail_state", Text, nullable=False, index=True),
    Column("modmail_id", Serial, ForeignKey(modmails.c.id), index=True),
    Column("note", Text),
)

# Stretches of time not watched. If comments were `lost` from the listing meanwhile, a modmail says so.
gaps = Table(
    "gaps",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("subreddit", Text, nullable=False),
    Column("started_at", Double, nullable=False),
    Column("ended_at", Double, nullable=False),
    Column("lost", Boolean, nullable=False),
    Column("modmail_id", Serial, ForeignKey(modmails.c.id)),
)

# Every decision of a moderator, from the mod log or the review page.
feedback = Table(
    "feedback",
    metadata,
    Column("fullname", Text, primary_key=True),
    Column("decided_at", Double, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("upheld", Boolean, nullable=False),
    Column("edited", Double),  # the version that was decided on; null for the one that stood at the time
)

# Only ever added to: a subreddit's last row is in force, and the others are its history.
tunings = Table(
    "tunings",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("subreddit", Text, nullable=False, index=True),
    Column("changed_at", Double, nullable=False),
    Column("threshold", Double),
    Column("offensive_threshold", Double),
    Column("words", JSON, nullable=False),
    Column("allowed_users", JSON, nullable=False),
    Column("paused", Boolean, nullable=False),
)


def _counts(*names: str) -> list[Column[int]]:
    return [Column(name, BigInteger, nullable=False) for name in names]


# Running totals, kept in step with `verdicts`, so that no page or metric has to count its rows.
daily_counts = Table(
    "daily_counts",
    metadata,
    Column("subreddit", Text, primary_key=True),
    Column("day", Integer, primary_key=True),  # whole days since the epoch
    *_counts("judged", "flagged", "agreed", "false_alarms", "missed"),
)

score_counts = Table(
    "score_counts",
    metadata,
    Column("subreddit", Text, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("scale", Text, primary_key=True),  # hate or offensive
    Column("percent", Integer, primary_key=True),  # the score, rounded down; 0 to 99
    *_counts("judged", "upheld", "rejected"),
)

# Queue records that could not be read.
dead_letters = Table(
    "dead_letters",
    metadata,
    Column("source", Text, primary_key=True),
    Column("received", Double, nullable=False),
    Column("problem", Text, nullable=False),
    Column("payload", Text),
    _partial_index("ix_dead_letters_with_payload", "received", where="payload IS NOT NULL"),
)

# What each role of each running process last said about itself.
heartbeats = Table(
    "heartbeats",
    metadata,
    Column("process", Text, primary_key=True),
    Column("role", Text, primary_key=True),
    Column("seen_at", Double, nullable=False),
    Column("problem", Text),
)
