"""The last check before a report goes out: does it still stand, and would it go against a moderator?"""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.reddit.client import Moderators, Reddit
from bot.reddit.errors import Denied, OutOfScope, Refused
from bot.reddit.items import Item
from bot.tasks import together
from storage import retention
from storage.database import Database
from storage.reports import Report


@dataclass(frozen=True, slots=True)
class Standing:
    report: Report
    objection: str | None
    """Why the report must not go out."""
    in_queue: bool
    """Reddit shows a report of ours on the item."""


def objection(report: Report, item: Item | None, exempt: Collection[str]) -> str | None:
    if item is None or item.deleted:
        return "deleted"
    if item.removed or item.placeholder:
        return "removed"
    # An approval speaks for the text that the moderator saw, and not for a later edit.
    if item.approved and (not report.edited or item.approved_at > report.edited):
        return "approved"
    if report.upheld is False:
        return "a moderator disagreed"
    if item.official or (item.author and item.author.lower() in exempt):
        return "the author is exempt"
    return "edited since" if report.superseded else None


class Checker:
    def __init__(self, reddit: Reddit, database: Database, *, fresh_seconds: float) -> None:
        self._reddit = reddit
        self._database = database
        self._fresh_seconds = fresh_seconds
        self._rosters: dict[str, tuple[float, Moderators]] = {}

    async def check(
        self, subreddit: str, reports: Sequence[Report], allowed: Collection[str]
    ) -> list[Standing]:
        """Look the reports up on Reddit, and erase what turns out to be deleted."""
        items: dict[str, Item] = {}

        async def look_up() -> None:
            items.update(await self._reddit.look_up([report.fullname for report in reports]))

        async def read_roster() -> None:
            if time.monotonic() >= self._rosters.get(subreddit, (0,))[0]:
                await self._moderators(subreddit)

        await together([look_up(), read_roster()])
        if hidden := [report.fullname for report in reports if report.fullname not in items]:
            # A private subreddit hides its items too, so only a look after proof of access shows them gone.
            await self._moderators(subreddit)
            items |= await self._reddit.look_up(hidden)
        account = (await self._reddit.account()).lower()
        exempt = {account, *self._rosters[subreddit][1].permissions, *map(str.lower, allowed)}
        standings = []
        for report in reports:
            item = items.get(report.fullname)
            in_queue = item is not None and account in item.reporters
            standings.append(Standing(report, objection(report, item, exempt), in_queue))
        if deleted := [standing.report.fullname for standing in standings if standing.objection == "deleted"]:
            await retention.erase(self._database, deleted)
        return standings

    async def raise_unless_final(self, refusal: Refused, subreddit: str, permission: str) -> None:
        """A refusal that is about the account would hit every report, so they wait until that is mended."""
        if isinstance(refusal, OutOfScope):
            raise refusal
        if isinstance(refusal, Denied):
            moderators = await self._moderators(subreddit)
            if not moderators.may(await self._reddit.account(), permission):
                raise refusal

    async def _moderators(self, subreddit: str) -> Moderators:
        moderators = await self._reddit.moderators(subreddit)
        self._rosters[subreddit] = time.monotonic() + self._fresh_seconds, moderators
        return moderators
