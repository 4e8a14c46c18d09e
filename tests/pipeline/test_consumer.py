import asyncio
import time

import pytest
from prometheus_client import REGISTRY
from sqlalchemy import text

from classifier.model import Classifier
from pipeline.consumer import Consumer
from pipeline.queue import Batch, MemoryQueue
from pipeline.scorer import Scorer
from storage import tables, tuning, watching
from storage.database import DatabaseError
from storage.dead_letters import DeadLetter
from storage.opening import open_database
from storage.tuning import Tuning
from tests.samples import HARMLESS, HATEFUL
from tests.support.judged import comment, rows_of


@pytest.fixture(scope="module")
def classifier():
    return Classifier()


@pytest.fixture
def queue():
    return MemoryQueue()


@pytest.fixture
async def consumer(classifier, queue, database):
    await watching.begin(database, ["lietuva"], time.time() - 3600)
    async with Scorer(classifier) as scorer:
        yield Consumer(queue, scorer, database)


async def reported(database):
    texts = {row.id: row.text for row in await rows_of(database, tables.verdicts)}
    return [texts[report.verdict_id] for report in await rows_of(database, tables.reports)]


async def rename(database, old, new):
    async with database.write() as connection:
        await connection.execute(text(f"ALTER TABLE {old} RENAME TO {new}"))


def edits(*texts):
    now = time.time()
    return [comment(text, fullname="t1_edited", edited=n and now + n) for n, text in enumerate(texts)]


def metric(name, **labels):
    return REGISTRY.get_sample_value(name, labels) or 0


async def test_each_comment_gets_one_verdict_and_is_counted_once(consumer, database):
    def counted():
        return metric("sargas_hate_score_count"), metric("sargas_reports_total", subreddit="lietuva")

    comments = [comment(text) for text in (*HATEFUL, *HARMLESS, "[deleted]", "[removed]")]
    before = counted()
    await consumer.handle(Batch(comments * 2))
    await consumer.handle(Batch(comments))

    assert len(await rows_of(database, tables.verdicts)) == 8
    assert sorted(await reported(database)) == sorted(HATEFUL)
    assert counted() == (before[0] + 8, before[1] + 4)


async def test_any_text_is_judged_and_stored(consumer, database):
    odd = ["\x00", "\ud83d", " a" + "\u0301" * 10_000, " " + "ž" * 40_000]
    await consumer.handle(
        Batch([comment(HATEFUL[0] + it, author=it, title=it) for it in odd] + [comment("")])
    )
    rows = await rows_of(database, tables.verdicts)
    assert sorted(len(row.text) for row in rows) == [0, *(len(HATEFUL[0] + it) for it in odd)]
    assert len(await reported(database)) >= 2


@pytest.mark.parametrize("at_once", [False, True])
async def test_edits_are_reported_when_they_bring_new_hate(consumer, database, at_once):
    versions = edits(
        HARMLESS[0],
        HATEFUL[0],
        HATEFUL[0] + " EDIT: pataisiau klaidą",
        f"{HATEFUL[0]} {HATEFUL[1]}",
        HARMLESS[1],
        HATEFUL[2],
    )
    for batch in [versions[::-1]] if at_once else [[version] for version in versions]:
        await consumer.handle(Batch(batch))
    assert len(await rows_of(database, tables.verdicts)) == 6
    assert await reported(database) == [versions[n].text for n in (1, 3, 5)]


async def test_an_older_text_that_comes_late_does_not_beat_its_edit(consumer, database):
    for version in reversed(edits(HATEFUL[0], HARMLESS[0])):
        await consumer.handle(Batch([version]))
    assert [row.withheld for row in await rows_of(database, tables.verdicts)] == [None, "superseded"]
    assert await reported(database) == []


async def test_a_tuning_from_another_process_holds_from_the_next_batch(consumer, database, database_url):
    async with open_database(database_url) as other:
        for tuned, sample in ((Tuning(paused=True), HATEFUL[0]), (Tuning(words=("cepelinai",)), HARMLESS[1])):
            await tuning.change(other, "lietuva", tuned)
            await consumer.handle(Batch([comment(sample), comment(sample, subreddit="never_watched")]))
    assert await reported(database) == [HARMLESS[1]]
    [listed] = [row for row in await rows_of(database, tables.verdicts) if row.reason == "word"]
    assert [span["text"] for span in listed.spans] == ["cepelinų"]


async def test_dead_letters_are_counted_and_kept_once_but_not_logged(consumer, database, caplog):
    letter, before = (
        DeadLetter("topic:0:7", time.time(), "bad", "Slaptas"),
        metric("sargas_dead_letters_total"),
    )
    for _ in range(2):
        await consumer.handle(Batch(dead_letters=[letter]))
    assert [row.payload for row in await rows_of(database, tables.dead_letters)] == ["Slaptas"]
    assert metric("sargas_dead_letters_total") > before
    assert "topic:0:7" in caplog.text
    assert "Slaptas" not in caplog.text


async def test_the_queue_lets_go_only_of_what_is_stored(consumer, queue, database):
    stop = asyncio.Event()
    await queue.put([comment()])
    await rename(database, "reports", "away")
    with pytest.raises(DatabaseError):
        await consumer.run(stop)
    assert await queue.lag() == 1

    await rename(database, "away", "reports")
    running = asyncio.create_task(consumer.run(stop))
    await asyncio.sleep(0)  # It takes the batch, and is asked to stop with that in hand.
    stop.set()
    await running
    assert (await queue.lag(), await reported(database)) == (0, [HATEFUL[0]])


async def test_a_batch_that_fails_in_a_later_part_comes_again_and_is_stored_once(
    consumer, queue, database, monkeypatch
):
    monkeypatch.setattr("pipeline.consumer.PART_SIZE", 2)
    comments = [comment(text) for text in (*HARMLESS[:3], *HATEFUL[:4])]
    await queue.put(comments)
    await rename(database, "reports", "away")  # which the first part does not need
    with pytest.raises(DatabaseError):
        await consumer.run(asyncio.Event())
    assert (await queue.lag(), len(await rows_of(database, tables.verdicts))) == (7, 2)

    await rename(database, "away", "reports")
    await consumer.handle(await queue.take(10, 0))
    stored = [(row.fullname, row.text) for row in await rows_of(database, tables.verdicts)]
    assert sorted(stored) == sorted((it.fullname, it.text) for it in comments)
    assert sorted(await reported(database)) == sorted(HATEFUL[:4])
