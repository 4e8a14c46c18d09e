"""Upserts and statements for whole batches, which SQLite and PostgreSQL spell differently."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import orjson
from sqlalchemy import ARRAY, JSON, Column, ColumnElement, Row, Table, any_, func, literal, select
from sqlalchemy.ext.asyncio import AsyncConnection

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite

SQLITE_PARAMETERS = 2000  # in one statement; each takes memory for as long as that stays prepared

Item = TypeVar("Item")


def upsert(connection: AsyncConnection, table: Table) -> "sqlite.Insert | postgresql.Insert":
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    dialect = import_module(f"sqlalchemy.dialects.{connection.dialect.name}")
    statement: sqlite.Insert | postgresql.Insert = dialect.insert(table)
    return statement


def among(connection: AsyncConnection, column: Column[str], names: Sequence[str]) -> ColumnElement[bool]:
    """`IN`, with all the names in one parameter, so that their number does not change the statement."""
    if connection.dialect.name == "sqlite":
        return column.in_(select(func.json_each(orjson.dumps(names).decode()).table_valued("value")))
    return column == any_(literal(names, ARRAY(column.type, dimensions=1)))


async def insert_many(
    connection: AsyncConnection, table: Table, rows: Sequence[Mapping[str, Any]], ending: str = ""
) -> list[Row[*tuple[Any, ...]]]:
    """Insert the rows in order, and give what an `ending` of ON CONFLICT and RETURNING clauses returns.

    It goes straight to the driver, since SQLAlchemy's work on each value costs more than the database's.
    """
    if not rows:
        return []
    columns = {name: _values(table.c[name], rows) for name in rows[0]}
    sources = (
        _as_values(columns) if connection.dialect.name == "sqlite" else _as_arrays(connection, table, columns)
    )
    returned: list[Row[*tuple[Any, ...]]] = []
    for source, parameters in sources:
        statement = f"INSERT INTO {table.name} ({', '.join(columns)}) {source} {ending}"
        result = await connection.exec_driver_sql(statement, parameters)
        returned += result.all() if result.returns_rows else []
    return returned


def chunks(items: Sequence[Item], size: int = 1000) -> Iterator[Sequence[Item]]:
    """Cut a list, to keep a statement or a transaction short."""
    return (items[start : start + size] for start in range(0, len(items), size))


def _values(column: Column[Any], rows: Sequence[Mapping[str, Any]]) -> list[Any]:
    name = str(column.name)
    if isinstance(column.type, JSON):
        return [None if row[name] is None else orjson.dumps(row[name]).decode() for row in rows]
    return [row[name] for row in rows]


def _as_values(columns: Mapping[str, list[Any]]) -> Iterator[tuple[str, tuple[Any, ...]]]:
    marks = f"({','.join('?' * len(columns))})"
    for some in chunks(list(zip(*columns.values(), strict=True)), SQLITE_PARAMETERS // len(columns)):
        yield f"VALUES {','.join([marks] * len(some))}", tuple(chain.from_iterable(some))


def _as_arrays(
    connection: AsyncConnection, table: Table, columns: Mapping[str, list[Any]]
) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """An array for each column: one short statement, planned once, for batches of any size."""
    kinds = (table.c[name].type.compile(connection.dialect) for name in columns)
    arrays = ", ".join(f"${number}::{kind}[]" for number, kind in enumerate(kinds, start=1))
    yield f"SELECT * FROM unnest({arrays})", tuple(columns.values())
