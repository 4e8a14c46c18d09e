import asyncio
import logging
import re
import time

import pytest

from bot.reddit import claims
from storage import feedback, modmails, reports, retention, tables, tuning
from storage import watching as stored
from storage.counts import DAY
from tests.samples import HARMLESS, HATEFUL
from tests.support.judged import comment, rows_of, store_comments
from tests.support.reddit_bot import delivering, flag, polls, watching
from tests.support.reddit_site import BOT, MODERATOR
from tests.support.waiting import eventually

FOR_EVER = float("inf")


async def states(database):
    return [(row.queue_state, row.mail_state) for row in await rows_of(database, tables.reports)]


async def settled(database, count=1):
    """Wait until there are this many reports and none is under way, and give their states."""

    async def all_settled():
        found = await states(database)
        return len(found) >= count and {"waiting", "sending"}.isdisjoint(sum(found, ())) and found

    return await eventually(all_settled)


def reported(reddit):
    return [report.fullname for report in reddit.reports]


def mailed(reddit):
    return [f"t1_{id}" for mail in reddit.modmails for id in re.findall(r"/(\w+)/$", mail.body, re.MULTILINE)]


async def test_a_flagged_comment_reaches_the_queue_and_the_moderators_alone(reddit, database):
    async with delivering(reddit, database, poll_seconds=3600):  # Only the stored report can wake it.
        await eventually(lambda: reddit.received("me"))
        [fullname] = await flag(reddit, database)
        assert await settled(database) == [("sent", "sent")]
    [report], [modmail] = reddit.reports, reddit.modmails
    assert (report.fullname, report.reason) == (fullname, "Possible hate (ethnicity), 90% [Visi]")
    assert (modmail.subreddit, modmail.to, mailed(reddit)) == ("lietuva", None, [fullname])
    assert HATEFUL[0] in modmail.body
    assert re.match(rf"python:sargas:\S+ \(by /u/{BOT}\)", reddit.received("report")[0].agent)


@pytest.mark.parametrize("acts", [True, False])
@pytest.mark.parametrize("answer", [500, "drop", "html", "hang"])
async def test_a_write_of_unknown_outcome_ends_as_one(reddit, db, short_claims, answer, acts):
    reddit.fail("modmail", answer, acts=acts, seconds=30)
    reddit.fail("report", answer, acts=acts, seconds=30)
    posted = await flag(reddit, db)
    async with delivering(reddit, db, seconds=1 if answer == "hang" else 15):
        assert await settled(db) == [("sent", "sent")]
    assert reported(reddit) == mailed(reddit) == posted
    assert len(reddit.received("modmail")) == (1 if acts else 2)


@pytest.mark.parametrize("answer", [503, 403, "html"])
async def test_a_look_that_fails_never_leads_to_a_resend(reddit, db, short_claims, answer):
    reddit.fail("modmail", 500, acts=True)
    reddit.fail("conversations", answer, times=FOR_EVER)
    posted = await flag(reddit, db)
    async with delivering(reddit, db, poll_seconds=0.005):
        await polls(reddit, "conversations", 4)
        posted += await flag(reddit, db)
        await polls(reddit, "conversations", 4)
        assert len(reddit.modmails) == 1
        reddit.mend()
        await settled(db, 2)
    assert mailed(reddit) == posted


async def test_the_marker_is_found_under_many_newer_discussions(reddit, db, short_claims):
    def bury(_):
        del reddit.before["conversations"]
        for number in range(230):
            reddit.mail("lietuva", f"Kita tema {number}", "Tekstas")

    reddit.before["conversations"] = bury
    reddit.fail("modmail", 500, acts=True)
    await flag(reddit, db)
    async with delivering(reddit, db):
        await settled(db)
    assert len(reddit.received("modmail")) == 1


async def test_a_write_after_the_token_expired_goes_once(reddit, db):
    def expire(request):
        del reddit.before[request.route]
        reddit.expire_tokens()

    reddit.before.update(report=expire, modmail=expire)
    posted = await flag(reddit, db)
    async with delivering(reddit, db):
        await settled(db)
    assert reported(reddit) == mailed(reddit) == posted


@pytest.mark.parametrize("answer", [429, "RATELIMIT"])
@pytest.mark.parametrize("route", ["report", "modmail"])
async def test_a_rate_limit_is_waited_out_and_loses_nothing(reddit, db, route, answer):
    reddit.fail(route, answer, seconds=1 if answer == 429 else 0)  # "0 seconds" is rounded down.
    posted = await flag(reddit, db, count=2)
    async with delivering(reddit, db):
        assert await settled(db) == [("sent", "sent")] * 2
    first, second, *_ = reddit.received(route)
    assert second.at - first.at >= 0.99
    assert reported(reddit) == mailed(reddit) == posted


async def test_judging_and_the_mod_queue_go_on_while_modmail_is_limited(reddit, db):
    reddit.fail("modmail", "RATELIMIT", seconds=540)
    async with watching(reddit, db), delivering(reddit, db):
        posted = [reddit.comment(HATEFUL[0])]
        await eventually(lambda: reddit.received("modmail"))
        posted.append(reddit.comment(HATEFUL[1]))
        await eventually(lambda: reported(reddit) == posted)
    assert await states(db) == [("sent", "waiting")] * 2
    assert len(reddit.received("modmail")) == 1


async def test_it_never_goes_against_a_moderator(reddit, database):
    deleted, removed, filtered, approved, dismissed, vanished = await flag(reddit, database, count=6)
    for author in (MODERATOR.upper(), BOT, "Draugas"):
        await flag(reddit, database, author=author)
    standing = await flag(reddit, database)
    reddit.delete(deleted)
    reddit.remove(removed)
    reddit.remove(filtered, by="AutoModerator", spam=True)
    reddit.approve(approved)
    del reddit.things[vanished]
    await feedback.record(database, [feedback.Feedback(dismissed, False, time.time(), "review")])
    await tuning.change(database, "lietuva", tuning.Tuning(allowed_users=("draugas",)))
    async with delivering(reddit, database):
        assert await settled(database) == [("skipped", "skipped")] * 9 + [("sent", "sent")]
    assert reported(reddit) == mailed(reddit) == standing
    erased = [row.fullname for row in await rows_of(database, tables.verdicts) if row.text is None]
    assert erased == [deleted, vanished]


async def test_a_window_has_one_modmail_and_the_next_lists_only_the_unhandled(reddit, db):
    first = await flag(reddit, db)
    async with delivering(reddit, db, window=3600):
        await settled(db)
        handled, open_ = await flag(reddit, db, count=2)
        await eventually(lambda: len(reddit.reports) == 3)
    assert mailed(reddit) == first
    reddit.remove(handled)
    async with delivering(reddit, db, window=0.5):
        await settled(db, 3)
    assert mailed(reddit) == [*first, open_]
    assert reddit.modmails[1].at - reddit.modmails[0].at >= 0.5


async def test_a_pause_holds_what_waits(reddit, db):
    held = await flag(reddit, db)
    await tuning.change(db, "lietuva", tuning.Tuning(paused=True))
    async with delivering(reddit, db):
        other = await flag(reddit, db, subreddit="antras")
        await eventually(lambda: mailed(reddit) and reported(reddit))
        assert reported(reddit) == mailed(reddit) == other
        await tuning.change(db, "lietuva", tuning.Tuning())
        await settled(db)
    assert reported(reddit) == mailed(reddit) == other + held


async def test_a_report_that_outlives_its_text_goes_as_a_link(reddit, db):
    posted = await flag(reddit, db)
    await retention.expire(db, time.time() + 1)
    async with delivering(reddit, db):
        await settled(db)
    assert mailed(reddit) == posted
    assert "Visi" not in reddit.modmails[0].body + reddit.reports[0].reason


async def test_a_raid_is_one_modmail_worst_first_and_all_reach_the_queue(reddit, db):
    scores = [0.61 + number / 1000 for number in range(300)]
    posted = await flag(reddit, db, "*😀* " * 2000, count=300, hate=scores)
    async with delivering(reddit, db, window=3600):
        assert await settled(db) == [("sent", "sent")] * 300
    [modmail], listed = reddit.modmails, mailed(reddit)
    assert reported(reddit) == posted[::-1]
    assert len(listed) > 10 and listed == posted[::-1][: len(listed)]
    assert f"{300 - len(listed)} more did not fit" in modmail.body


@pytest.mark.parametrize("answer", ["TOO_LONG", 403, 400])
async def test_a_refused_report_is_set_aside_and_those_behind_it_go_out(reddit, db, caplog, answer):
    reddit.fail("report", answer)
    reddit.fail("modmail", answer)
    [refused] = await flag(reddit, db)
    async with delivering(reddit, db, window=3600):
        await settled(db)
        behind = await flag(reddit, db)
        assert await settled(db, 2) == [("failed", "failed"), ("sent", "sent")]
    assert reported(reddit) == mailed(reddit) == behind
    [(fullname, note)] = await reports.set_aside(db, since=0)
    assert fullname == refused and str(answer) in note
    assert caplog.text.count("is set aside") == 2


@pytest.mark.parametrize("loss", ["seat", "scope", "private"])
async def test_reports_wait_while_the_account_has_no_access(reddit, db, caplog, loss):
    home, posted = reddit.subreddits["lietuva"], await flag(reddit, db)
    home.private = loss == "private"
    if loss == "seat":
        del home.moderators[BOT]
    if loss == "scope":
        reddit.scopes -= {"modmail", "report"}
    async with delivering(reddit, db) as courier:
        await polls(reddit, "info", 4)
        [problem] = courier.problems()
        assert ("sargas login" if loss == "scope" else "moderator") in problem
        assert [record.getMessage() for record in caplog.records if record.levelno > logging.INFO] == [
            problem
        ]
        home.private, home.moderators[BOT] = False, ["all"]
        reddit.scopes |= {"modmail", "report"}
        assert await settled(db) == [("sent", "sent")]
        await eventually(lambda: not courier.problems())
    assert reported(reddit) == mailed(reddit) == posted


async def test_what_a_private_subreddit_hid_is_not_taken_for_deleted_when_access_returns(reddit, db):
    home, posted = reddit.subreddits["lietuva"], await flag(reddit, db)
    reddit.before["info"] = lambda _: setattr(home, "private", len(reddit.received("info")) == 1)
    reddit.before["moderators"] = lambda _: setattr(home, "private", False)
    async with delivering(reddit, db):
        assert await settled(db) == [("sent", "sent")]
    assert reported(reddit) == mailed(reddit) == posted


async def test_couriers_on_one_database_send_everything_once_through_faults(reddit, database):
    reddit.chaos(seed=7, rate=0.1)
    posted = []
    async with delivering(reddit, database), delivering(reddit, database), delivering(reddit, database):
        for _ in range(10):
            posted += await flag(reddit, database, count=2)
            await eventually(lambda posted=posted: len(reddit.reports) >= len(posted) - 4)
        await settled(database, 20)
    assert reddit.faults
    assert sorted(reported(reddit)) == sorted(mailed(reddit)) == posted


async def test_a_dead_couriers_claims_expire_and_are_looked_into(reddit, database):
    landed, lost = await flag(reddit, database, count=2)
    long_ago = time.time() - 100
    batch = await reports.claim_for_queue(database, "lietuva", "dead", now=long_ago, expiry=60, limit=9)
    claim = modmails.Claim("lietuva", "alert", 1, "Sdead", long_ago)
    await modmails.claim_modmail(database, claim, [batch[0].id], [])
    reddit.report(landed, "Possible hate")
    reddit.mail("lietuva", "Sargas [Sdead]", "Tekstas")
    async with delivering(reddit, database):
        assert await settled(database) == [("sent", "sent")] * 2
    assert (reported(reddit), mailed(reddit)) == ([landed, lost], [lost])


async def test_a_slow_write_keeps_renewing_its_claim_and_a_lost_claim_sends_nothing():
    renewals, done = [], asyncio.Event()

    async def renew():
        renewals.append(done.is_set())
        if len(renewals) == 3:
            done.set()
        return len(renewals) <= 3

    assert await claims.send_claimed(done.wait, renew, expiry=0.04)
    assert renewals == [False] * 3
    assert not await claims.send_claimed(pytest.fail, renew, expiry=0.04)


async def test_an_edit_that_turns_hateful_is_reported_even_after_approval(reddit, db):
    async with watching(reddit, db), delivering(reddit, db):
        fresh, known = reddit.comment(HARMLESS[0]), reddit.comment(HATEFUL[0])
        await settled(db)
        for fullname in (fresh, known):
            reddit.approve(fullname)
        reddit.edit(fresh, HATEFUL[1])
        await settled(db, 2)
        reddit.edit(known, HATEFUL[2])
        assert await settled(db, 3) == [("sent", "sent"), ("sent", "sent"), ("skipped", "sent")]
    assert reported(reddit) == [known, fresh]
    assert mailed(reddit) == [known, fresh, known]


async def test_a_waiting_report_gives_way_to_a_later_edit_or_approval(reddit, database):
    calmed, worsened, approved = await flag(reddit, database, count=3)
    for fullname, text, hate in [
        (calmed, HARMLESS[0], 0.1),
        (worsened, HATEFUL[1], 0.99),
        (approved, HATEFUL[2], 0.9),
    ]:
        reddit.edit(fullname, text)
        await store_comments(
            database, [comment(text, fullname=fullname, edited=reddit.things[fullname]["edited"])], hate
        )
    reddit.approve(approved)
    async with delivering(reddit, database):
        await settled(database)
    assert reported(reddit) == mailed(reddit) == [worsened]
    assert HATEFUL[1] in reddit.modmails[0].body


async def test_one_summary_tells_of_the_last_whole_week(reddit, database, short_claims):
    start = time.time() // DAY * DAY - 15 * DAY
    week = start + 7 * DAY
    await stored.begin(database, ["lietuva"], start)
    await stored.note_poll(database, "lietuva", week + 5400, patience=60, lost=False)
    await stored.note_poll(database, "lietuva", time.time(), patience=FOR_EVER, lost=False)
    await stored.begin(database, ["naujas"], time.time())
    comments = [comment(created=week + 60) for _ in range(6)] + [comment(created=week - 60), comment()]
    await store_comments(database, comments, [0.9] * 4 + [0.1] * 4)
    decisions = zip(comments, [True, True, False], strict=False)
    await feedback.record(
        database, [feedback.Feedback(c.fullname, u, time.time(), "modlog") for c, u in decisions]
    )
    reddit.fail("modmail", 500, acts=True)

    async def sent():
        return [row.state for row in await rows_of(database, tables.modmails)] == ["sent"]

    for _ in range(2):
        async with delivering(reddit, database, subreddits=["lietuva", "naujas"]):
            await eventually(sent)
            await flag(reddit, database, author=BOT)
            await settled(database)
    [modmail] = reddit.modmails
    assert re.findall(r"^- .*: (.*)", modmail.body, re.MULTILINE) == ["6", "4", "2", "1", "0", "1 h 30 min"]


async def test_the_teams_shared_account_counts_as_a_moderator(reddit, db):
    [official] = await flag(reddit, db, author="lietuva-ModTeam", hate=0.99)
    reddit.things[official]["distinguished"] = "moderator"
    ordinary = await flag(reddit, db)
    async with delivering(reddit, db):
        await eventually(lambda: reddit.reports and reddit.modmails)
    assert [report.fullname for report in reddit.reports] == ordinary
    assert official[3:] not in reddit.modmails[0].body
