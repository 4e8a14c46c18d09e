import asyncio
import logging
import time
from types import SimpleNamespace

import pytest

from bot.reddit.client import connect
from bot.reddit.errors import LoginError
from bot.reddit.watcher import Watcher
from pipeline.queue import MemoryQueue, QueueError
from storage import modmails, tables
from storage import watching as stored
from tests.samples import HARMLESS, HATEFUL
from tests.support.judged import comment, rows_of, store_comments
from tests.support.reddit import CLIENT_SECRET, PASSWORD, REFRESH_TOKEN
from tests.support.reddit_bot import (
    Judge,
    delivering,
    flag,
    metric,
    polls,
    running,
    settings_for,
    watching,
)
from tests.support.reddit_site import BOT
from tests.support.waiting import eventually


@pytest.fixture
def no_deep_reads(monkeypatch):
    """They would add requests, and make up for what an ordinary poll had missed."""
    monkeypatch.setattr("bot.reddit.watcher.RARE", 10**9)


def burst(reddit, count, **fields):
    with reddit.lock:
        return [reddit.comment(f"Komentaras {number}", **fields) for number in range(count)]


def warnings(caplog):
    return [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]


async def test_a_burst_between_two_polls_is_handed_on_once_and_oldest_first(reddit, db, no_deep_reads):
    before = burst(reddit, 30)
    async with watching(reddit, db) as (_, judge):
        posted = before + burst(reddit, 250)
        await eventually(lambda: len(judge.comments) >= 280)
        await polls(reddit)
    assert judge.fullnames == posted


async def test_a_quiet_poll_costs_one_request(reddit, db, no_deep_reads):
    burst(reddit, 300)
    async with watching(reddit, db):
        await polls(reddit, count=5)
    assert sum("after" in request.query for request in reddit.received("comments")) == 2  # the first read


async def test_a_restart_hands_on_only_what_the_database_lacks(reddit, database):
    burst(reddit, 150)
    async with watching(reddit, database):
        started = (await stored.watches(database))["lietuva"].first_start
    missed = burst(reddit, 420)
    async with watching(reddit, database) as (_, judge):
        assert judge.fullnames == missed
    await stored.begin(database, ["lietuva"], started + 1000)
    assert (await stored.watches(database))["lietuva"].first_start == started
    assert await rows_of(database, tables.gaps) == []


async def test_deleting_the_newest_comment_stalls_nothing(reddit, db, no_deep_reads):
    [newest] = burst(reddit, 1)
    async with watching(reddit, db) as (_, judge):
        with reddit.lock:
            reddit.delete(newest)
            later = burst(reddit, 130)
        await eventually(lambda: judge.fullnames == [newest, *later])
    assert await rows_of(db, tables.gaps) == []


async def test_deleting_the_anchor_between_two_pages_loses_nothing(reddit, db):
    posted, deleted = burst(reddit, 250), []

    def delete_first_anchor(request):
        if "after" in request.query and not deleted:
            deleted.append(request.query["after"])
            reddit.delete(deleted[0])

    reddit.before["comments"] = delete_first_anchor
    async with watching(reddit, db) as (_, judge):
        assert deleted
        assert judge.fullnames == posted


@pytest.mark.parametrize("below", [5, 95, 250])
async def test_a_comment_that_turns_up_below_newer_ones_is_judged(reddit, db, below):
    burst(reddit, 300)
    async with watching(reddit, db, poll_seconds=0.005) as (_, judge):
        late = reddit.comment("Vėluoju", age=60, below=below)
        await eventually(lambda: late in judge.fullnames)


async def test_an_outage_beyond_the_listing_is_told_in_a_metric_the_log_and_one_modmail(reddit, db, caplog):
    burst(reddit, 1)
    async with watching(reddit, db):
        counted = metric("sargas_listing_gaps_total", subreddit="lietuva")
    posted = burst(reddit, 1100)
    reddit.edit(posted[500], "Pataisyta")
    edited = comment("Pataisyta", fullname=posted[500], edited=reddit.things[posted[500]]["edited"])
    await store_comments(db, [edited], 0.1)
    async with watching(reddit, db) as (_, judge):
        await polls(reddit)
    assert judge.fullnames == posted[100:500] + posted[501:]
    assert metric("sargas_listing_gaps_total", subreddit="lietuva") == counted + 1
    assert ["Gap in r/lietuva" in line for line in warnings(caplog)] == [True]
    async with delivering(reddit, db):
        for count in (1, 2):
            await flag(reddit, db)
            await eventually(lambda count=count: len(reddit.modmails) == count)
    assert ["**Gap:**" in modmail.body for modmail in reddit.modmails] == [True, False]


@pytest.mark.parametrize(("count", "gaps"), [(800, 0), (1200, 1)])
async def test_a_burst_in_an_empty_subreddit_is_a_gap_only_if_it_overflows(reddit, db, count, gaps):
    async with watching(reddit, db) as (_, judge):
        burst(reddit, count)
        await eventually(lambda: len(judge.comments) == min(count, 1000))
    assert len(await modmails.untold_gaps(db, "lietuva")) == gaps


async def test_old_comments_at_the_first_start_are_judged_and_are_no_gap(reddit, db):
    burst(reddit, 1100, age=3600)
    async with watching(reddit, db) as (_, judge):
        first_start = (await stored.watches(db))["lietuva"].first_start
        reddit.comment("Naujas")
        await eventually(lambda: len(judge.comments) == 1001)
    assert [one.written >= first_start for one in judge.comments] == [False] * 1000 + [True]
    assert await rows_of(db, tables.gaps) == []


@pytest.mark.parametrize(("kafka", "gaps"), [((), 1), (["127.0.0.1:9092"], 0)])
async def test_what_was_polled_but_never_stored_is_a_gap_unless_kafka_holds_it(reddit, db, kafka, gaps):
    await stored.begin(db, ["lietuva"], time.time() - 1000)
    await stored.note_poll(db, "lietuva", time.time(), patience=2000, lost=False)
    await store_comments(db, [comment()], 0.1)  # judged before, and gone from the listing
    burst(reddit, 600, age=500)
    async with watching(reddit, db, kafka=kafka):
        assert len(await modmails.untold_gaps(db, "lietuva")) == gaps


async def test_a_restart_over_a_backlog_in_kafka_is_no_gap(reddit, db, monkeypatch):
    monkeypatch.setattr("bot.reddit.watcher.SLOW", 10**6)  # No poll is stored for its turn alone.
    backlog, settings = MemoryQueue(5000), settings_for(reddit, kafka=["127.0.0.1:9092"])
    async with running(lambda client: Watcher(client, settings, db, backlog), settings) as watcher:
        await eventually(lambda: not watcher.problems())
        for total in (600, 1200):
            burst(reddit, 600)
            await eventually(lambda total=total: len(backlog._comments) == total)
        # Reddit's times are whole seconds, so only a later second shows that these were polled.
        later = int(time.time()) + 1
        await eventually(lambda: time.time() > later)
        burst(reddit, 1)
        await eventually(lambda: len(backlog._comments) == 1201)
    async with watching(reddit, db, kafka=settings.kafka.servers):
        assert await modmails.untold_gaps(db, "lietuva") == []


async def test_a_poll_counts_only_once_the_queue_has_its_comments(reddit, db):
    async def refuse(comments):
        raise QueueError("down")

    posted, settings, judge = burst(reddit, 3), settings_for(reddit), Judge(db)
    async with connect(settings.reddit) as client:
        queue = SimpleNamespace(put=refuse)
        watcher = Watcher(client, settings, db, queue)
        with pytest.raises(QueueError):
            await watcher.run(asyncio.Event())
        assert (await stored.watches(db))["lietuva"].last_poll_at is None
        queue.put = judge.put
        async with running(lambda _: watcher, settings):
            await eventually(lambda: judge.fullnames == posted)


async def test_downtime_that_lost_nothing_still_counts_as_not_watched(reddit, database):
    now = time.time()
    await stored.begin(database, ["lietuva"], now - 7200)
    async with watching(reddit, database):
        assert await stored.seconds_unwatched(database, "lietuva", now - 3600, now) == 3600
    assert await modmails.untold_gaps(database, "lietuva") == []


async def test_it_waits_out_a_token_route_that_is_down(reddit, db):
    async with watching(reddit, db) as (watcher, judge):
        with reddit.lock:
            reddit.fail("token", 503, times=float("inf"))
            reddit.expire_tokens()
            posted = burst(reddit, 2)
        await eventually(lambda: "Reddit's sign-in is unavailable (HTTP 503)" in watcher.problems())
        reddit.mend()
        await eventually(lambda: judge.fullnames == posted and not watcher.problems())


@pytest.mark.parametrize("answer", [500, 503, "html", "drop"])
async def test_a_long_outage_is_ridden_out_unready(reddit, db, answer):
    async with watching(reddit, db) as (watcher, judge):
        errors = metric("sargas_reddit_errors_total", kind="unavailable")
        with reddit.lock:
            reddit.fail("*", answer, times=float("inf"))
            posted = burst(reddit, 150)
        await polls(reddit, count=12)
        assert "Reddit is unavailable" in watcher.problems()[0]
        assert metric("sargas_reddit_errors_total", kind="unavailable") > errors
        reddit.mend()
        await eventually(lambda: judge.fullnames == posted and not watcher.problems())


async def test_after_a_429_it_waits_as_told(reddit, db, no_deep_reads):
    async with watching(reddit, db) as (_, judge):
        with reddit.lock:
            reddit.fail("comments", 429, seconds=1)
            posted = burst(reddit, 1)
        await eventually(lambda: judge.fullnames == posted)
    calls = reddit.received("comments")
    refused = [request.status for request in calls].index(429)
    assert calls[refused + 1].at - calls[refused].at >= 0.99


async def test_polls_stretch_to_stay_inside_the_budget(reddit, db):
    reddit.limit(40, seconds=2)
    async with watching(reddit, db) as (_, judge):
        await polls(reddit, count=35)
        posted = burst(reddit, 1)
        await eventually(lambda: judge.fullnames == posted)
    assert 429 not in [request.status for request in reddit.requests]
    assert metric("sargas_reddit_budget_remaining") < 40


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"refresh_token": None, "username": BOT, "password": "wrong-secret"}, "SARGAS_REDDIT__PASSWORD"),
        ({"refresh_token": "wrong-secret"}, "sargas login"),
        ({"client_secret": "wrong-secret"}, "SARGAS_REDDIT__CLIENT_SECRET"),
    ],
)
async def test_wrong_credentials_are_tried_once_and_named(reddit, db, caplog, changes, named):
    caplog.set_level(logging.DEBUG)
    settings = settings_for(reddit, **changes)
    with pytest.RaisesGroup(pytest.RaisesExc(LoginError, match=named)) as raised:
        async with running(lambda client: Watcher(client, settings, db, Judge(db)), settings):
            await eventually(lambda: False)
    assert len(reddit.requests) == 1
    said = caplog.text + str(raised.getrepr(style="native"))
    assert not any(secret in said for secret in ("wrong-secret", PASSWORD, CLIENT_SECRET, REFRESH_TOKEN))


async def test_a_lost_seat_is_said_once_and_comments_are_still_read(reddit, db, caplog):
    async with watching(reddit, db) as (watcher, judge):
        seat = reddit.subreddits["lietuva"].moderators.pop(BOT)
        await polls(reddit, "edited", 2)
        await polls(reddit, "log", 2)
        posted = burst(reddit, 1)
        await eventually(lambda: judge.fullnames == posted)
        [problem] = watcher.problems()
        assert warnings(caplog) == [problem]
        assert "r/lietuva" in problem and "moderator" in problem
        reddit.subreddits["lietuva"].moderators[BOT] = seat
        await eventually(lambda: not watcher.problems())


@pytest.mark.parametrize("others", [["antras"], ["antras", "trecias", "ketvirtas"]])
async def test_when_one_subreddit_turns_private_the_others_go_on(reddit, db, others):
    async with watching(reddit, db, subreddits=["lietuva", *others], poll_seconds=0.005) as (watcher, judge):
        reddit.subreddits["antras"].private = True
        hidden = burst(reddit, 120, subreddit="antras")
        await eventually(watcher.problems)
        posted = burst(reddit, 2)
        await eventually(lambda: judge.fullnames == posted)
        assert ["r/antras" in problem for problem in watcher.problems()] == [True]
        reddit.subreddits["antras"].private = False
        await eventually(lambda: judge.fullnames == posted + hidden)


async def test_many_subreddits_share_one_request_and_a_burst_loses_nothing(reddit, db, no_deep_reads):
    names = [f"sub{number}" for number in range(6)]
    async with watching(reddit, db, subreddits=names) as (_, judge):
        await eventually(lambda: "+" in reddit.received("comments")[-1].path)
        apart = sum("+" not in request.path for request in reddit.received("comments"))
        posted = [reddit.comment("Labas", subreddit=name.upper()) for name in names]
        await eventually(lambda: sorted(judge.fullnames) == posted)
        assert sum("+" not in request.path for request in reddit.received("comments")) == apart
        with reddit.lock:
            posted += burst(reddit, 3, subreddit="sub1", age=5) + burst(reddit, 250, subreddit="sub2")
        await eventually(lambda: sorted(judge.fullnames) == posted)


async def test_placeholders_are_not_judged_but_a_deleted_account_is(reddit, db):
    for body in ("[deleted]", "[removed]", "[ Removed by Reddit ]"):
        reddit.comment(body, author="[deleted]")
    orphan = reddit.comment("Tekstas liko", author="[deleted]")
    async with watching(reddit, db) as (_, judge):
        assert [(one.fullname, one.author) for one in judge.comments] == [(orphan, None)]


async def test_odd_text_is_stored_and_reported(reddit, database):
    texts = [
        f"{odd} {HATEFUL[0]}" for odd in ("a\x00b", "a\ud800b", "a" + "\u0301" * 10_000, "1 < 2 &amp; 3")
    ]
    async with watching(reddit, database) as (_, judge), delivering(reddit, database):
        with reddit.lock:
            posted = [reddit.comment(text) for text in texts]
        await eventually(lambda: len(reddit.reports) == 4 and reddit.modmails)
    assert sorted(report.fullname for report in reddit.reports) == posted
    assert judge.comments[-1].text == texts[-1]


async def test_posts_and_every_edit_are_judged(reddit, db):
    old = reddit.comment("Pirma")
    burst(reddit, 150)
    async with watching(reddit, db, poll_seconds=0.005) as (_, judge):
        post = reddit.post("Antraštė", "Tekstas")
        await eventually(lambda: post in judge.fullnames)
        for fullname, text in [(old, "Antra"), (old, "Trečia"), (post, "Kitas")]:
            reddit.edit(fullname, text)
            await eventually(lambda text=text: any(one.text.endswith(text) for one in judge.comments))
    rows = await rows_of(db, tables.verdicts)
    assert [row.text for row in rows if row.fullname == old] == ["Pirma", "Antra", "Trečia"]
    assert [row.text for row in rows if row.fullname == post] == ["Antraštė\n\nTekstas", "Antraštė\n\nKitas"]


async def test_only_peoples_latest_decisions_count(reddit, db):
    flagged = [reddit.comment(HATEFUL[0]) for _ in range(5)]
    agreed, wrong, spam, automatic, changed = flagged
    missed, post = reddit.comment(HARMLESS[0]), reddit.post(HATEFUL[1])
    async with watching(reddit, db):
        with reddit.lock:
            reddit.remove(spam, spam=True)
            reddit.remove(automatic, by="AutoModerator")
            for fullname in (agreed, changed, missed, post):
                reddit.remove(fullname)
            reddit.approve(wrong)
            reddit.approve(changed)

        async def decided():
            rows = await rows_of(db, tables.verdicts)
            found = {row.fullname: (row.upheld, row.shelf) for row in rows if row.upheld is not None}
            return post in found and found

        assert await eventually(decided) == {
            agreed: (True, "flagged"),
            wrong: (False, "flagged"),
            changed: (False, "flagged"),
            missed: (True, "missed"),
            post: (True, "flagged"),
        }


async def test_what_is_deleted_on_reddit_is_erased(reddit, database):
    posted = burst(reddit, 230)
    async with watching(reddit, database, poll_seconds=0.005):
        reddit.delete(posted[0])
        reddit.delete(posted[-1])
        reddit.delete_account(posted[120])

        async def erased():
            rows = [row for row in await rows_of(database, tables.verdicts) if row.author is None]
            return len(rows) == 3 and [(row.fullname, row.text) for row in rows]

        assert await eventually(erased) == [
            (posted[0], None),
            (posted[120], "Komentaras 120"),
            (posted[-1], None),
        ]


async def test_edits_that_reddit_does_not_mark_are_judged_once(reddit, database):
    texts = [HARMLESS[0], HARMLESS[1], HATEFUL[0], HARMLESS[2]]
    fullname = reddit.comment(texts[0])
    async with watching(reddit, database) as (_, judge), delivering(reddit, database):
        for text in texts[1:3]:
            reddit.edit(fullname, text, marked=False)
            await eventually(lambda text=text: judge.comments[-1].text == text)
        await eventually(lambda: reddit.reports)
    reddit.edit(fullname, texts[3], marked=False)
    for _ in range(2):
        async with watching(reddit, database):
            await polls(reddit)
    rows = await rows_of(database, tables.verdicts)
    assert [row.text for row in sorted(rows, key=lambda row: row.edited)] == texts


async def test_a_typed_placeholder_does_not_hide_a_hateful_title(reddit, db):
    async with watching(reddit, db), delivering(reddit, db):
        post = reddit.post(HATEFUL[0], "[deleted]")
        await eventually(lambda: [report.fullname for report in reddit.reports] == [post])


async def test_an_old_posts_title_and_what_reddit_took_down_are_erased(reddit, database):
    post = reddit.post("Antraštė")
    reply, taken_down = reddit.comment("Atsakymas", parent=post), reddit.comment("Neteisėta")
    reddit.subreddits["lietuva"].posts.clear()  # older than the listing reaches
    async with watching(reddit, database, poll_seconds=0.005):
        reddit.delete(post)
        reddit.edit(taken_down, "[ Removed by Reddit ]", marked=False)

        async def erased():
            rows = await rows_of(database, tables.verdicts)
            return not any(row.title for row in rows) and {row.fullname: row.text for row in rows}

        assert await eventually(erased) == {reply: "Atsakymas", taken_down: None}


async def test_an_unmarked_edit_does_not_lose_to_an_original_that_is_still_queued(reddit, db):
    fullname, settings, queue = reddit.comment(HARMLESS[0]), settings_for(reddit), MemoryQueue()
    async with running(lambda client: Watcher(client, settings, db, queue), settings):
        await eventually(queue.lag)
        reddit.edit(fullname, HATEFUL[0], marked=False)
        await polls(reddit)
    original, edit = (await queue.take(10, 0)).comments
    assert (original.text, edit.text) == (HARMLESS[0], HATEFUL[0])
    assert original.edited < edit.edited


async def test_a_new_subreddits_first_burst_is_no_gap_after_a_restart_either(reddit, database):
    async with watching(reddit, database):
        pass
    posted = burst(reddit, 600)
    async with watching(reddit, database) as (_, judge):
        assert judge.fullnames == posted
    assert await modmails.untold_gaps(database, "lietuva") == []
