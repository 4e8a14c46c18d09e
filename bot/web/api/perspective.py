"""Perspective's AnalyzeComment route, for the three attributes that Sargas's scores can stand for."""

import math
import re
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Annotated, Any, Literal, NotRequired

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from typing_extensions import TypedDict  # Pydantic takes the standard one only from Python 3.12.

from bot.web.api.endpoint import Endpoint
from bot.web.limits import MAX_TEXTS, Refusal, Text
from classifier.verdict import Scores
from pipeline.scorer import Scorer

ATTRIBUTES: dict[str, Callable[[Scores], float]] = {
    "IDENTITY_ATTACK": lambda scores: scores.hate,
    "INSULT": lambda scores: scores.offensive,
    "TOXICITY": lambda scores: min(1.0, round(scores.hate + scores.offensive, 6)),
}
LITHUANIAN = re.compile(r"(lt|lit)([-_].*)?", re.I)
SENTENCE_END = re.compile(r"[.!?…]\s+|\n\s*")
MAX_ATTRIBUTES = 100
ERROR_TYPE = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
STATUSES = {401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED"}


class Message(BaseModel):
    """Google's JSON takes each field in camel case or in snake case."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True)


class TextEntry(Message):
    text: Text = ""
    type: Literal["PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"] | None = None


class AttributeParameters(Message):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = None
    score_threshold: float | None = None


def _few(attributes: Any) -> Any:
    """Pydantic would count them only after it had built them all."""
    if isinstance(attributes, dict) and len(attributes) > MAX_ATTRIBUTES:
        raise ValueError(f"Over the limit of {MAX_ATTRIBUTES} attributes")
    return attributes


class AnalyzeRequest(Message):
    comment: TextEntry = TextEntry()
    requested_attributes: Annotated[dict[str, AttributeParameters], BeforeValidator(_few)] = Field(
        default={}, examples=[{name: {} for name in ATTRIBUTES}]
    )
    languages: Annotated[list[str], Field(max_length=10, fail_fast=True)] | None = None
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None
    client_token: Text | None = None


class Score(TypedDict):
    value: float
    type: Literal["PROBABILITY"]


class SpanScore(TypedDict):
    """`begin` and `end` count UTF-16 code units."""

    begin: int
    end: int
    score: Score


class AttributeScores(TypedDict):
    summaryScore: NotRequired[Score]
    spanScores: list[SpanScore]


class Analysis(TypedDict):
    attributeScores: dict[str, AttributeScores]
    languages: list[str]
    clientToken: NotRequired[str]


class GoogleError(TypedDict):
    code: int
    message: str
    status: str
    details: list[dict[str, Any]]


class GoogleProblem(TypedDict):
    error: GoogleError


class ForeignLanguage(Refusal):
    def __init__(self, attribute: str, languages: list[str]) -> None:
        detail = (
            f"Attribute {attribute} does not support request languages: {', '.join(languages)}. "
            'Sargas reads only Lithuanian (lt); for such text, send ["lt"] or leave "languages" out.'
        )
        super().__init__(400, detail, code="LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE")
        self.particulars = {"attribute": attribute, "requestedLanguages": languages}


async def analyze(request: AnalyzeRequest, scorer: Scorer) -> Analysis:
    """Perspective's AnalyzeComment, for `IDENTITY_ATTACK`, `INSULT` and `TOXICITY` in Lithuanian."""
    text = request.comment.text
    if not text:
        raise Refusal(400, "Comment must be non-empty.", code="COMMENT_EMPTY")
    wanted = _supported_attributes(request)
    parts = sentences(text) if request.span_annotations else [text]
    whole, *rest = await scorer.check([text, *parts] if len(parts) > 1 else [text])
    places = list(pairwise(accumulate((len(part.encode("utf-16-le")) // 2 for part in parts), initial=0)))

    analysis = Analysis(attributeScores={}, languages=request.languages or ["lt"])
    for name, parameters in wanted.items():
        value, least = ATTRIBUTES[name], parameters.score_threshold or 0
        scores = AttributeScores(
            spanScores=[
                SpanScore(begin=begin, end=end, score=_score(value(verdict.scores)))
                for (begin, end), verdict in zip(places, rest or [whole], strict=True)
                if value(verdict.scores) >= least
            ]
        )
        if value(whole.scores) >= least:
            scores["summaryScore"] = _score(value(whole.scores))
        if scores["spanScores"] or "summaryScore" in scores:
            analysis["attributeScores"][name] = scores
    if request.client_token:
        analysis["clientToken"] = request.client_token
    return analysis


def _score(value: float) -> Score:
    return Score(value=value, type="PROBABILITY")


def _supported_attributes(request: AnalyzeRequest) -> dict[str, AttributeParameters]:
    requested = request.requested_attributes
    cure = f"Sargas judges {', '.join(ATTRIBUTES)}, in Lithuanian (lt)."
    if not requested:
        raise Refusal(400, f"Missing requested_attributes. {cure}", code="NO_REQUESTED_ATTRIBUTES")
    foreign = [language[:50] for language in request.languages or [] if not LITHUANIAN.fullmatch(language)]
    unsupported = [name[:50] for name in requested if foreign or name not in ATTRIBUTES]
    if not unsupported or request.drop_unsupported_attributes:
        return {name: requested[name] for name in ATTRIBUTES if name in requested and not foreign}
    if foreign:
        raise ForeignLanguage(unsupported[0], foreign)
    raise Refusal(400, f"Unknown requested attribute: {unsupported[0]}. {cure}", code="INVALID_REQUEST")


def sentences(text: str) -> list[str]:
    """Parts that join up to the text. Neighbours share a part where there would be too many."""
    starts = [0, *(match.end() for match in SENTENCE_END.finditer(text.rstrip()))]
    kept = starts[:: math.ceil(len(starts) / MAX_TEXTS)]
    return [text[start:end] for start, end in pairwise([*kept, len(text)])]


def refuse(refusal: Refusal) -> tuple[int, GoogleProblem]:
    status = 400 if refusal.status_code == 422 else refusal.status_code
    kind = refusal.code if refusal.code.isupper() else "INVALID_REQUEST"
    if (refusal.code, refusal.field) == ("too_long", "comment.text"):
        kind = "COMMENT_TOO_LONG"
    detail: dict[str, Any] = {"@type": ERROR_TYPE, "errorType": kind}
    if isinstance(refusal, ForeignLanguage):
        detail["languageNotSupportedByAttributeError"] = refusal.particulars
    error = GoogleError(
        code=status,
        message=refusal.detail,
        status=STATUSES.get(status, "INVALID_ARGUMENT"),
        details=[] if status in STATUSES else [detail],
    )
    return status, GoogleProblem(error=error)


ANALYZE = Endpoint("/v1alpha1/comments:analyze", AnalyzeRequest, analyze, refuse)


async def discovery_document(request: Request) -> JSONResponse:
    """What Google's client libraries read to learn the route."""
    method = {
        "id": "commentanalyzer.comments.analyze",
        "path": ANALYZE.path.removeprefix("/"),
        "httpMethod": "POST",
        "request": {"$ref": "Message"},
        "response": {"$ref": "Message"},
    }
    document = {
        "kind": "discovery#restDescription",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "rootUrl": str(request.base_url),
        "servicePath": "",
        "schemas": {"Message": {"id": "Message", "type": "object"}},
        "resources": {"comments": {"methods": {"analyze": method}}},
    }
    return JSONResponse(document)


DISCOVERY = Route("/$discovery/rest", discovery_document)
