"""`sargas run` as a real process, between the stand-in Reddit and real queues and databases."""

import re
import signal
from collections import Counter

import pytest

from classifier.files import read_rows
from classifier.verdict import LABELS
from storage import heartbeats, tables, tuning
from storage.backlog import backlogs
from storage.opening import open_database
from storage.statements import chunks
from tests.samples import HARMLESS, HATEFUL
from tests.support.judged import rows_of
from tests.support.process import Process
from tests.support.shared import shared_file
from tests.support.waiting import eventually

AHEAD = 800  # of the listing's 1,000


@pytest.fixture
async def embedded(reddit, tmp_path):
    async with open_database(f"sqlite:///{tmp_path}/data/sargas.db") as database:
        yield reddit.env, database


@pytest.fixture
async def scaled(reddit, kafka_env, postgres_url):
    async with open_database(postgres_url) as database:
        yield reddit.env | kafka_env | {"SARGAS_DATABASE_URL": postgres_url}, database


@pytest.fixture(params=["embedded", "scaled"])
def setup(request):
    return request.getfixturevalue(request.param)


async def settled(database, posted):
    """Wait until each posted comment has a verdict and no report waits, and give the verdicts."""

    async def all_judged():
        return {row.fullname for row in await rows_of(database, tables.verdicts)} >= set(posted)

    async def all_delivered():
        return not any(backlog.waiting for backlog in (await backlogs(database)).values())

    await eventually(all_judged)
    await eventually(all_delivered)
    return await rows_of(database, tables.verdicts)


async def assert_reported_once(reddit, database, flagged):
    """Each is in the mod queue once and in one modmail, which lists it or counts it among the rest."""
    assert sorted(report.fullname for report in reddit.reports) == sorted(flagged)
    reports = await rows_of(database, tables.reports)
    assert sorted(report.fullname for report in reports) == sorted(flagged)
    modmails = await rows_of(database, tables.modmails)
    assert len(reddit.modmails) == len(modmails)
    assert {report.modmail_id for report in reports} == {modmail.id for modmail in modmails}
    for modmail in modmails:
        [sent] = [it for it in reddit.modmails if modmail.marker in it.subject]
        own = {report.fullname for report in reports if report.modmail_id == modmail.id}
        listed = [name for name in flagged if reddit.things[name]["permalink"] in sent.body]
        rest = re.search(r"^(\d+) more did not fit", sent.body, re.MULTILINE)
        assert set(listed) <= own
        assert len(listed) + (int(rest[1]) if rest else 0) == len(own)
        assert sent.to is None


async def test_real_comments_end_as_one_verdict_each_and_the_flagged_in_one_modmail(reddit, setup):
    env, database = setup
    rows, posted = list(read_rows(shared_file("data/reddit.csv"))), []
    with Process("run", env=env | {"SARGAS_LOG_LEVEL": "debug"}) as bot:
        await bot.ready()
        for some in chunks(rows, AHEAD):
            posted.extend(reddit.comment(row.text, author=row.fields["author"]) for row in some)
            await eventually(lambda: bot.metric("sargas_comments_total") >= len(posted))
        verdicts = await settled(database, posted)

        assert sorted(row.fullname for row in verdicts) == sorted(posted)
        assert len(verdicts) == 3175
        flagged = [row.fullname for row in verdicts if row.label == "hate"]
        assert len(flagged) >= 24
        await assert_reported_once(reddit, database, flagged)

        labels = Counter(row.label for row in verdicts)
        assert (
            Counter({label: bot.metric("sargas_comments_total", label=label) for label in LABELS}) == labels
        )
        assert (
            bot.metric("sargas_hate_score_count")
            == bot.metric("sargas_verdict_latency_seconds_count")
            == 3175
        )
        assert bot.metric("sargas_listing_gaps_total") == 0
        assert bot.metric("sargas_flagged_total") == bot.metric("sargas_reports_total") == len(flagged)
        await eventually(lambda: bot.metric("sargas_waiting_reports") == bot.metric("sargas_queue_lag") == 0)
        for channel in ("mod_queue", "modmail"):
            assert bot.metric("sargas_reports_delivered_total", channel=channel, outcome="sent") == len(
                flagged
            )

        assert bot.stop() == 0
        assert not [row.line for row in rows if len(row.text) > 20 and row.text[:40] in bot.output]
        assert "stand-in-" not in bot.output  # as every secret starts
    print(f"{dict(labels)}, {len(reddit.reports)} reports, {len(reddit.modmails)} modmails")


async def test_the_bot_rides_out_crashes_of_the_database_and_the_broker(reddit, scaled, postgres, kafka):
    env, database = scaled
    with Process("run", env=env) as bot:
        await bot.ready()
        postgres.stop()
        try:
            flagged = [reddit.comment(HATEFUL[0])]
            await eventually(lambda: "database" in bot.get("/readyz").text)
            assert bot.get("/healthz").status_code == 200
        finally:
            postgres.start()
        await settled(database, flagged)

        kafka.stop()
        flagged.append(reddit.comment(HATEFUL[1]))
        kafka.start()
        assert len(await settled(database, flagged)) == 2
        await assert_reported_once(reddit, database, flagged)
        await bot.ready()
        assert bot.stop() == 0
        assert "Traceback" not in bot.output


async def test_the_roles_run_apart_and_a_tuning_reaches_them(reddit, scaled):
    env, database = scaled
    with (
        Process("run", "--role", "watcher", "--role", "courier", env=env) as edge,
        Process("run", "--role", "consumer", env=env) as consumer,
    ):
        await edge.ready()
        await consumer.ready()
        await tuning.change(database, "lietuva", tuning.Tuning(words=("traukinys",)))
        posted = [reddit.comment(text) for text in HARMLESS]
        await settled(database, posted)
        await assert_reported_once(reddit, database, posted[3:])
        assert consumer.get("/review").status_code == 404
        assert [beat.role for beat in await heartbeats.recent(database)] == ["consumer", "courier", "watcher"]
        assert (edge.stop(), consumer.stop(signal.SIGINT)) == (0, 0)


async def test_a_dry_run_is_never_reported_and_a_live_run_learns_and_forgets(reddit, embedded):
    env, database = embedded
    with Process("run", "--dry-run", env=env) as bot:
        await bot.ready()
        rehearsed = reddit.comment(HATEFUL[0])
        await settled(database, [rehearsed])

    while_down = reddit.comment(HATEFUL[1])
    with Process("run", env=env | {"SARGAS_RETENTION_HOURS": "0.0005"}) as bot:
        await settled(database, [while_down])
        await assert_reported_once(reddit, database, [while_down])

        reddit.remove(while_down)
        reddit.approve(rehearsed)
        await eventually(lambda: bot.metric("sargas_precision") == 0.5)

        async def all_erased():
            return not any(row.text or row.author for row in await rows_of(database, tables.verdicts))

        await eventually(all_erased)


async def test_after_approval_only_an_edit_that_brings_hate_is_reported(reddit, embedded):
    env, database = embedded

    async def delivered(versions):
        async def judged():
            return len(await rows_of(database, tables.verdicts)) == versions

        await eventually(judged)
        await settled(database, [])

    def mentions(fullname):
        return (
            sum(report.fullname == fullname for report in reddit.reports),
            sum(reddit.things[fullname]["permalink"] in modmail.body for modmail in reddit.modmails),
        )

    with Process("run", env=env) as bot:
        await bot.ready()
        posted = turned, worsened, mended = [reddit.comment(text) for text in (HARMLESS[0], *HATEFUL[:2])]
        await delivered(3)
        for fullname in posted:
            reddit.approve(fullname)
        reddit.edit(turned, HATEFUL[2])
        reddit.edit(worsened, f"{HATEFUL[0]} {HATEFUL[3]}")
        reddit.edit(mended, f"{HATEFUL[1]} EDIT: pataisiau klaidą")
        await delivered(6)
    assert list(map(mentions, posted)) == [(1, 1), (1, 2), (1, 1)]


def test_wrong_credentials_end_the_process_with_one_line(reddit):
    with Process("run", env=reddit.env | {"SARGAS_REDDIT__CLIENT_SECRET": "hunter2"}) as bot:
        assert bot.wait() == 1
        assert re.fullmatch("Error: .*SARGAS_REDDIT__CLIENT_SECRET.*", bot.output.splitlines()[-1])
        assert "hunter2" not in bot.output
        assert "Traceback" not in bot.output
