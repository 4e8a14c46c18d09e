import asyncio
import random
import time
from collections import Counter

import pytest

from storage import counts, feedback, tables, watching
from storage.counts import DAY, Totals
from storage.feedback import Feedback
from storage.opening import open_database
from tests.support.judged import MODEL, comment, rows_of, store_comments

NOW = time.time()


def removal(fullname, at=NOW):
    return Feedback(fullname, True, at, "modlog")


def approval(fullname, at=NOW):
    return Feedback(fullname, False, at, "modlog")


async def totals(database):
    return await counts.totals(database, "lietuva", 0, time.time())


async def standing(database):
    return [(row.upheld, row.shelf) for row in await rows_of(database, tables.verdicts)]


async def test_decisions_count_as_agreement_false_alarm_or_miss(database):
    comments = [comment("Vienas du", fullname=f"t1_{n}") for n in range(4)]
    await store_comments(database, comments, hate=[0.9, 0.9, 0.1, 0.1])
    await feedback.record(database, [removal("t1_0"), approval("t1_1"), removal("t1_2"), approval("t1_3")])

    assert await totals(database) == Totals(judged=4, flagged=2, agreed=1, false_alarms=1, missed=1)
    assert (await totals(database)).precision == 0.5
    assert await standing(database) == [
        (True, "flagged"),
        (False, "flagged"),
        (True, "missed"),
        (False, None),
    ]
    assert {row.verdict_id for row in await rows_of(database, tables.search_terms)} == {1, 2, 3}


async def test_the_latest_decision_stands_whatever_the_order_of_arrival(database):
    await store_comments(database, [comment(fullname="t1_a")])
    for decision in (approval("t1_a", NOW + 2), removal("t1_a", NOW + 1), approval("t1_a", NOW + 2)):
        await feedback.record(database, [decision])
    assert await totals(database) == Totals(1, 1, agreed=0, false_alarms=1)


async def test_undo_brings_back_the_decision_before(database):
    await store_comments(database, [comment(fullname="t1_a")], hate=0.4)
    await feedback.record(database, [approval("t1_a"), Feedback("t1_a", True, NOW + 1, "review", edited=0)])
    assert await standing(database) == [(True, "missed")]
    for _ in range(2):  # The second finds nothing of the review page's to take back.
        await feedback.undo(database, "t1_a", 0)
        assert await standing(database) == [(False, "near")]
        assert await totals(database) == Totals(judged=1)


async def test_a_text_that_comes_back_to_a_shelf_is_indexed_once(database):
    await store_comments(database, [comment("Vienas du", fullname="t1_a")], hate=0.1)
    for later, decide in enumerate((removal, approval, removal)):
        await feedback.record(database, [decide("t1_a", NOW + later)])
    assert await standing(database) == [(True, "missed")]
    assert len(await rows_of(database, tables.search_terms)) == 2


async def test_a_decision_is_about_the_text_as_it_then_stood(database):
    await store_comments(database, [comment(fullname="t1_a")], hate=0.1)
    await feedback.record(database, [approval("t1_a", NOW), removal("t1_a", NOW + 20)])
    await store_comments(database, [comment(fullname="t1_a", edited=NOW + 10)])
    assert await standing(database) == [(False, None), (True, "flagged")]
    assert await counts.totals(database, "lietuva", 0, NOW + DAY) == Totals(2, 1, agreed=1)


@pytest.mark.parametrize(("decide", "expected"), [(removal, [True, None]), (approval, [None, False])])
async def test_a_flag_that_was_edited_away_is_neither_a_miss_nor_a_false_alarm(database, decide, expected):
    versions = [comment(fullname="t1_a"), comment(fullname="t1_a", edited=NOW - 1)]
    await store_comments(database, versions, hate=[0.9, 0.1])
    await feedback.record(database, [decide("t1_a")])
    assert [upheld for upheld, _ in await standing(database)] == expected


async def test_the_totals_equal_a_recount_after_any_interleaving(database, database_url):
    """Two processes store verdicts and decisions at once, decisions often first."""
    chance = random.Random(7)
    async with open_database(database_url) as other:
        jobs = []
        for n in range(60):
            one = comment(fullname=f"t1_{n}", created=NOW - chance.randrange(5) * DAY)
            jobs.append(store_comments(database, [one], hate=chance.random()))
            for later in range(chance.randrange(3)):
                jobs.append(
                    feedback.record(other, [chance.choice([removal, approval])(one.fullname, NOW + later)])
                )
        chance.shuffle(jobs)
        await asyncio.gather(*jobs)

    rows = await rows_of(database, tables.verdicts)
    latest = {row.fullname: row.upheld for row in await rows_of(database, tables.feedback)}
    assert {row.fullname: row.upheld for row in rows if row.upheld is not None} == latest
    kinds = Counter((row.reason is not None, row.upheld) for row in rows)
    flagged = sum(row.reason is not None for row in rows)
    assert await totals(database) == Totals(
        60, flagged, kinds[True, True], kinds[True, False], kinds[False, True]
    )
    for entry in await counts.preview(database, "lietuva", MODEL):
        above = Counter(row.upheld for row in rows if row.hate >= entry.threshold)
        assert (entry.flagged, entry.upheld, entry.rejected) == (above.total(), above[True], above[False])


async def test_the_preview_scales_to_a_whole_watched_day(database):
    await watching.begin(database, ["lietuva"], NOW - 3 * DAY)
    for days_ago, number in ((6, 4), (2, 20), (1, 40), (0, 8)):
        comments = [comment(created=NOW - days_ago * DAY) for _ in range(number)]
        await store_comments(database, comments, hate=[0.29, 0.1, 0.1, 0.1] * (number // 4), offensive=0.5)

    by_threshold = {
        entry.threshold: entry.per_day for entry in await counts.preview(database, "lietuva", MODEL)
    }
    assert (by_threshold[0.1], by_threshold[0.29], by_threshold[0.3]) == pytest.approx((30, 7.5, 0))
    offensive = await counts.preview(database, "lietuva", MODEL, "offensive")
    assert [entry.flagged for entry in offensive if entry.threshold in (0.6, 0.7)] == [72, 18]
    assert {entry.per_day for entry in await counts.preview(database, "lietuva", "another model")} == {0}
