"""`sargas doctor`"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator

import typer

from bot.cli.errors import plainly
from bot.reddit.checkup import Finding, check_reddit
from classifier.model import Classifier, ModelError
from config.settings import KafkaSettings, Settings, SettingsError, load_settings
from pipeline.kafka_admin import admin_client
from pipeline.queue import QueueError
from storage import reports
from storage.counts import WEEK
from storage.database import DatabaseError
from storage.opening import open_database

REFUSALS_SHOWN = 10


def command() -> None:
    """Check the Reddit account, its permissions, the broker, the database and the model."""
    with plainly(SettingsError):
        settings = load_settings()
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)  # The finding says it once.
    if not asyncio.run(_show(_findings(settings))):
        raise typer.Exit(1)


async def _show(findings: AsyncIterator[Finding]) -> bool:
    all_well = True
    async for finding in findings:
        mark = typer.style("ok  ", fg="green") if finding.well else typer.style("FAIL", fg="red", bold=True)
        typer.echo(f"{mark}  {finding.subject:<12} {finding.detail}")
        all_well &= finding.well
    return all_well


async def _findings(settings: Settings) -> AsyncIterator[Finding]:
    async for finding in check_reddit(settings.reddit):
        yield finding
    yield await _check_broker(settings.kafka)
    for finding in await _check_database(settings):
        yield finding
    yield _check_model(settings)


async def _check_broker(kafka: KafkaSettings) -> Finding:
    if not kafka.servers:
        return Finding("broker", True, "none: the in-process queue is used")
    try:
        async with admin_client(kafka) as admin:
            made = kafka.topic in await admin.list_topics()
    except QueueError as error:
        return Finding("broker", False, str(error))
    topic = f"the topic {kafka.topic} {'exists' if made else 'will be made at the first start'}"
    return Finding("broker", True, f"Kafka at {','.join(kafka.servers)}; {topic}")


async def _check_database(settings: Settings) -> list[Finding]:
    try:
        async with open_database(settings.database, wait=0) as database:
            refused = await reports.set_aside(database, since=time.time() - WEEK)
            place = await database.describe()
    except DatabaseError as error:
        return [Finding("database", False, str(error))]
    findings = [Finding("database", True, place)]
    if refused:
        latest = "; ".join(f"{fullname} ({note})" for fullname, note in refused[:REFUSALS_SHOWN])
        detail = f"Set aside in the last week: {len(refused)}. Look at them on the review page. {latest}"
        findings.append(Finding("reports", False, detail))
    return findings


def _check_model(settings: Settings) -> Finding:
    try:
        classifier = Classifier(settings.model)
    except ModelError as error:
        cure = "Unset SARGAS_MODEL to use the shipped one." if settings.model else "Install Sargas again."
        return Finding("model", False, f"{str(error).rstrip('.')}. {cure}")
    classifier.judge(["Labas rytas"])
    return Finding("model", True, f"{classifier.id}, which flags from a score of {classifier.threshold:.2f}")
