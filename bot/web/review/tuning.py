"""The page on which moderators steer the bot."""

from dataclasses import replace
from typing import NamedTuple, get_args

from pydantic import BaseModel
from starlette.responses import Response

from bot.web.review import tuning_form
from bot.web.review.precision import precision
from bot.web.review.visit import Problem, Visit
from bot.web.review.wording import Wording
from storage import counts, tuning


class Pause(BaseModel):
    paused: bool


class Outlook(NamedTuple):
    """What one threshold would bring, as the page words it."""

    per_day: str
    precision: str
    interval: str
    decided: str
    caution: str


async def show(visit: Visit) -> Response:
    return await _page(visit, tuning_form.fields_of(visit.tuning), {})


async def save(visit: Visit) -> Response:
    if not visit.form.keys() >= tuning_form.fields_of(visit.tuning).keys():
        raise Problem(400, "bad_request")
    wanted, faults = tuning_form.read(visit.form, visit.tuning)
    errors = {name: visit.say(fault.sentence, **fault.values) for name, fault in faults.items()}
    if visit.form.get("seen") != tuning_form.fingerprint(visit.tuning) and wanted != visit.tuning:
        return await _page(visit, visit.form, errors | {"form": visit.say("changed_meanwhile")}, 409)
    if errors:
        return await _page(visit, visit.form, errors | {"form": visit.say("not_saved")}, 422)
    await tuning.change(visit.site.database, visit.subreddit, wanted)
    return visit.go_to("review/tuning", saved=1)


async def pause(visit: Visit) -> Response:
    paused = visit.read(Pause, visit.form).paused
    await tuning.change(visit.site.database, visit.subreddit, replace(visit.tuning, paused=paused))
    return visit.go_to("review/tuning")


async def _page(visit: Visit, fields: dict[str, str], errors: dict[str, str], status: int = 200) -> Response:
    database, model = visit.site.database, visit.site.classifier
    outlooks = {
        scale: {
            round(preview.threshold * 100): _outlook(preview, visit.say)
            for preview in await counts.preview(database, visit.subreddit, model.id, scale)
        }
        for scale in get_args(counts.Scale)
    }
    return visit.page(
        "tuning.html",
        status,
        fields=fields,
        errors=errors,
        seen=tuning_form.fingerprint(visit.tuning),
        model_threshold=min(max(model.threshold, 0.01), 0.99),
        outlooks=outlooks,
        history=await tuning.history(database, visit.subreddit),
        missing_from=_missing_from,
    )


def _missing_from(these: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    return sorted(set(others).difference(these))


def _outlook(preview: counts.Preview, say: Wording) -> Outlook:
    found = precision(preview.upheld, preview.rejected)
    decided = preview.upheld + preview.rejected
    return Outlook(
        per_day=say.amount(preview.per_day),
        precision=say.percent(found.share) if found else "–",
        interval=say.interval(found.low, found.high) if found else "",
        decided=say("part", part=say.number(decided), whole=say.number(preview.flagged)),
        caution=say("mostly_undecided") if 0 < decided < preview.flagged / 2 else "",
    )
