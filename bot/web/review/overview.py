"""How much the bot has read and flagged, how right it was, and whether it is running."""

import time
from dataclasses import astuple

from pydantic import BaseModel, Field
from starlette.responses import Response

from bot.web.review.visit import Visit
from storage import backlog, counts, heartbeats
from storage.counts import DAY, Totals
from storage.heartbeats import Heartbeat

PERIODS = (7, 30, 90)
ROLES = ("watcher", "consumer", "courier", "web")
STATES_BY_WEIGHT = ("failing", "well", "starting", "silent")


class Period(BaseModel):
    days: int = Field(default=30, ge=1, le=366)


async def show(visit: Visit) -> Response:
    database, length = visit.site.database, visit.read(Period, visit.query).days
    today = int(time.time() // DAY) * DAY
    starts = range(today - (length - 1) * DAY, today + DAY, DAY)
    stored = await counts.days(database, visit.subreddit, starts.start, starts.stop)
    days = {start: stored.get(start, Totals()) for start in starts}
    beats = await heartbeats.recent(database)
    return visit.page(
        "overview.html",
        periods=PERIODS,
        days=days,
        totals=Totals(*map(sum, zip(*map(astuple, days.values()), strict=True))),
        roles={role: _telling([beat for beat in beats if beat.role == role]) for role in ROLES},
        backlogs=await backlog.backlogs(database),
    )


def _telling(beats: list[Heartbeat]) -> Heartbeat | None:
    """Of a role's processes, the one whose state matters most; of equals, the last one heard from."""
    return min(beats, key=lambda beat: STATES_BY_WEIGHT.index(beat.state), default=None)
