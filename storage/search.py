"""The word index behind the review page's search. It covers the verdicts on a shelf."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Mapping

import Stemmer
from sqlalchemy import delete
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.statements import insert_many
from storage.tables import search_terms

_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"\w{2,}")
_SOFTENED = re.compile("(?:c|dz)(?=i[aou])")  # vokiečiai is a form of vokietis, and gaidžiai of gaidys
_stemmer = Stemmer.Stemmer("lithuanian", maxCacheSize=0)  # Its cache is slower than stemming anew.


def terms(text: str) -> set[str]:
    """A text's or a query's words, less their case, diacritics and endings.

    They are hashed, since SQLite leaves stray copies of index entries in the pages that it rearranges.
    """
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", text.lower()))
    words = _WORD.findall(_SOFTENED.sub(lambda soft: "t" if soft[0] == "c" else "d", plain))
    return {hashlib.blake2b(stem.encode(), digest_size=8).hexdigest() for stem in _stemmer.stemWords(words)}


async def index(connection: AsyncConnection, texts: Mapping[int, str]) -> None:
    """Make these texts findable. They are given by their verdict's id, and must not be in the index yet."""
    rows = [{"term": term, "verdict_id": key} for key, text in texts.items() for term in terms(text)]
    await insert_many(connection, search_terms, rows)


async def forget(connection: AsyncConnection, verdict_ids: Collection[int]) -> None:
    if verdict_ids:
        await connection.execute(delete(search_terms).where(search_terms.c.verdict_id.in_(verdict_ids)))
