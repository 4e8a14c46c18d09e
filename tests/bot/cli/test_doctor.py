import asyncio
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from config.settings import load_settings
from storage import reports
from storage.opening import open_database
from tests.support.judged import comment, store_comments
from tests.support.programs import free_port
from tests.support.reddit import CLIENT_SECRET, REFRESH_TOKEN
from tests.support.reddit_site import BOT

pytestmark = pytest.mark.usefixtures("reddit_env")


def failures():
    """What the doctor finds wrong, by subject."""
    result = CliRunner().invoke(app, ["doctor"], catch_exceptions=False)
    lines = [line.split(maxsplit=2) for line in result.stdout.splitlines()]
    assert {"account", "broker", "database", "model"} <= {subject for _, subject, _ in lines}
    assert not any(secret in result.output for secret in (CLIENT_SECRET, REFRESH_TOKEN, "hush"))
    failed = {subject: detail for mark, subject, detail in lines if mark == "FAIL"}
    assert result.exit_code == bool(failed)
    return failed


def test_a_sound_set_up_passes_without_a_write_to_reddit(reddit):
    assert failures() == {}
    assert {request.route for request in reddit.requests} == {"token", "me", "moderators"}


def test_it_reaches_kafka_and_postgresql(kafka, postgres_url, monkeypatch):
    monkeypatch.setenv("SARGAS_KAFKA__SERVERS", kafka.servers)
    monkeypatch.setenv("SARGAS_DATABASE_URL", postgres_url)
    assert failures() == {}


def test_it_names_the_database(database_url, monkeypatch):
    monkeypatch.setenv("SARGAS_DATABASE_URL", database_url)
    lines = CliRunner().invoke(app, ["doctor"]).stdout.splitlines()
    [line] = [line for line in lines if line.split()[1] == "database"]
    assert line.endswith(database_url.rpartition("/")[2])


def test_each_missing_right_has_its_cure(reddit, monkeypatch):
    monkeypatch.setenv("SARGAS_REDDIT__SUBREDDITS", "lietuva,svetimas,slaptas,geras")
    reddit.scopes.remove("modlog")
    reddit.subreddits["lietuva"].moderators[BOT] = ["posts"]
    del reddit.subreddits["svetimas"].moderators[BOT]
    reddit.subreddits["slaptas"].private = True
    failed = failures()
    assert list(failed) == ["scopes", "r/lietuva", "r/svetimas", "r/slaptas"]
    cures = ["modlog. Run `sargas login`", f'u/{BOT} "Manage Mod Mail"', "Invite it", "private"]
    assert all(cure in detail for cure, detail in zip(cures, failed.values(), strict=True))


def test_one_broken_part_hides_no_other(monkeypatch):
    monkeypatch.setenv("SARGAS_REDDIT__REFRESH_TOKEN", "hush")
    monkeypatch.setenv("SARGAS_KAFKA__SERVERS", f"127.0.0.1:{free_port()}")
    monkeypatch.setenv("SARGAS_DATABASE_URL", f"postgresql://sargas:hush@127.0.0.1:{free_port()}/sargas")
    monkeypatch.setenv("SARGAS_MODEL", "nowhere")
    failed = failures()
    cures = {
        "account": "login",
        "broker": "SARGAS_KAFKA",
        "database": "SARGAS_DATABASE_URL",
        "model": "SARGAS_MODEL",
    }
    assert failed.keys() == cures.keys()
    assert all(cures[subject] in failed[subject] for subject in cures)


def test_missing_credentials_and_an_unusable_folder_are_named(monkeypatch):
    monkeypatch.delenv("SARGAS_REDDIT__CLIENT_SECRET")
    Path("data").touch()
    failed = failures()
    assert "SARGAS_REDDIT__CLIENT_SECRET" in failed["account"] and "SARGAS_DATA_DIR" in failed["database"]


def test_it_shows_what_was_set_aside():
    async def refuse_one():
        async with open_database(load_settings().database) as database:
            await store_comments(database, [comment(fullname="t1_refused")])
            [report] = await reports.claim_for_queue(database, "lietuva", "claim", now=0, expiry=1, limit=1)
            await reports.settle_for_queue(database, "claim", [report.id], "failed", "TOO_LONG")
            await reports.skip_for_mail(database, [report.id], "removed")

    asyncio.run(refuse_one())
    assert "t1_refused (TOO_LONG)" in failures()["reports"]
