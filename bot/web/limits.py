"""The stated limits of a request, and the error that refuses one."""

from typing import Annotated

from pydantic import Field
from starlette.exceptions import HTTPException

MAX_CHARACTERS = 40_000
MAX_TEXTS = 256
MAX_BODY_BYTES = 8 * 2**20
MAX_JSON_VALUES = 10_000

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
Texts = Annotated[list[Text], Field(max_length=MAX_TEXTS, fail_fast=True)]


class Refusal(HTTPException):
    """`detail` names the cause and the cure; `code` is for programs, and `field` is where the fault lies."""

    def __init__(
        self,
        status_code: int,
        detail: str,
        *,
        code: str,
        field: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        super().__init__(status_code, detail, headers)
        self.code = code
        self.field = field
