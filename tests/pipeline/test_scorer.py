import asyncio
import threading

import pytest

from classifier.model import BATCH_CHARACTERS, BATCH_TEXTS
from pipeline.scorer import Scorer
from tests.support.waiting import eventually


class Echo:
    """Gives each text back as its verdict, and notes its calls."""

    def __init__(self):
        self.calls = []
        self.free = threading.Event()
        self.free.set()

    def judge(self, texts):
        self.calls.append(texts)
        assert self.free.wait(60)
        if "broken" in texts:
            raise RuntimeError
        return texts


@pytest.fixture
async def scorer():
    async with Scorer(Echo()) as running:
        yield running


async def test_concurrent_checks_share_a_batch_and_get_their_own_verdicts(scorer):
    asked = [[f"{n}a", f"{n}b"] for n in range(20)] + [[]]
    assert await asyncio.gather(*map(scorer.check, asked)) == asked
    assert len(scorer.classifier.calls) == 1


async def test_short_texts_reach_the_model_in_whole_batches(scorer):
    asked = [[f"{job} {n}" for n in range(BATCH_TEXTS + 1)] for job in range(2)]
    assert await asyncio.gather(*map(scorer.judge, asked)) == asked
    assert [len(call) for call in scorer.classifier.calls] == [BATCH_TEXTS, BATCH_TEXTS, 2]


@pytest.mark.parametrize("line", ["judge", "check"])
async def test_a_check_does_not_wait_for_a_backlog(scorer, line):
    model, backlog = scorer.classifier, [f"{n:01000}" for n in range(1000)]
    model.free.clear()
    judging = asyncio.create_task(getattr(scorer, line)(backlog))
    await eventually(lambda: model.calls)  # The loop runs while the model is busy.
    checking = asyncio.create_task(scorer.check(["urgent"]))
    await asyncio.sleep(0)
    model.free.set()

    assert await asyncio.gather(checking, judging) == [["urgent"], backlog]
    assert "urgent" in model.calls[1]
    assert max(len("".join(call)) for call in model.calls) <= BATCH_CHARACTERS + 1000


async def test_endless_checks_do_not_starve_the_stream(scorer):
    flood = asyncio.create_task(scorer.check(["x" * BATCH_CHARACTERS] * 100))
    assert await scorer.judge(["comment"]) == ["comment"]
    assert len(scorer.classifier.calls) < 10
    await flood


async def test_a_failure_or_a_caller_who_leaves_harms_no_later_call(scorer):
    with pytest.raises(RuntimeError):
        await scorer.check(["broken"])
    scorer.classifier.free.clear()
    leaving = asyncio.create_task(scorer.check(["left"]))
    await eventually(lambda: ["left"] in scorer.classifier.calls)
    leaving.cancel()
    scorer.classifier.free.set()
    assert await scorer.check(["next"]) == ["next"]
