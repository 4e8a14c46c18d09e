"""The lists of comments, and the decisions on them."""

import time
from typing import Any, Literal

from pydantic import BaseModel, Field
from starlette.responses import Response

from bot.web.review.visit import Problem, RowId, Visit
from storage import feedback, review, search
from storage.review import Entry, Position, View

LONGEST_QUERY = 200
TOP = Position()


class Listing(BaseModel):
    view: View = "flagged"
    q: str = Field(default="", max_length=LONGEST_QUERY)
    hate: float = Field(default=TOP.hate, allow_inf_nan=False)
    id: RowId = TOP.id
    decided: RowId | None = None
    """Shown first with its undo button, for a browser that runs no scripts."""

    def as_query(self) -> dict[str, object]:
        return self.model_dump(exclude_defaults=True, exclude={"decided"})


class Choice(BaseModel):
    verdict: RowId
    choice: Literal["agree", "disagree", "undo"]
    in_place: bool = False
    """The page's script wants the one entry back."""


async def show(visit: Visit) -> Response:
    database, listing = visit.site.database, visit.read(Listing, visit.query)
    below = Position(listing.hate, listing.id)
    if words := listing.q.strip():
        page = await review.find(database, visit.subreddit, words, below)
    else:
        page = await review.worst_first(database, visit.subreddit, listing.view, below)
    entries = page.entries
    if listing.decided and (decided := await review.entry(database, listing.decided)):
        entries = [decided, *[it for it in entries if it.id != decided.id]]
    return visit.page(
        "queue.html",
        listing=listing,
        words=words,
        is_searchable=0 < len(search.terms(words)) <= review.MOST_TERMS,
        entries=entries,
        next_page=page.next and listing.model_copy(update=page.next._asdict()),
        is_first_page=below == TOP,
        **await _tabs(visit),
        limits={"terms": review.MOST_TERMS, "query": LONGEST_QUERY},
    )


async def decide(visit: Visit) -> Response:
    database, listing = visit.site.database, visit.read(Listing, visit.query)
    form = visit.read(Choice, visit.form)
    entry = await _entry(visit, form.verdict)
    upheld = form.choice == "agree"
    if form.choice == "undo":
        await feedback.undo(database, entry.fullname, entry.edited)
    elif not (entry.decided_here and entry.upheld == upheld):  # A double click needs only one undo.
        # The latest decision stands, and Reddit's clock may run ahead of ours.
        now = max(time.time(), entry.last_decided_at + 0.001)
        await feedback.record(
            database, [feedback.Feedback(entry.fullname, upheld, now, "review", entry.edited)]
        )
    if form.in_place:
        return visit.page(
            "decided.html", entry=await _entry(visit, entry.id), listing=listing, **await _tabs(visit)
        )
    return visit.go_to("review", **listing.as_query(), decided=entry.id)


async def _entry(visit: Visit, verdict_id: int) -> Entry:
    if entry := await review.entry(visit.site.database, verdict_id):
        return entry
    raise Problem(404, "erased")


async def _tabs(visit: Visit) -> dict[str, Any]:
    return {
        "sizes": await review.sizes(visit.site.database, visit.subreddit),
        "most_counted": review.MOST_COUNTED,
    }
