"""From a request's body to articles, with the field names and the dates that files may have."""

import io
from itertools import islice
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from samestory.article import Arrival, Article, Rejection
from samestory.errors import InputError
from samestory.readers.fields import Fields
from samestory.readers.formats import HEAD_BYTES, read_records
from samestory.readers.json_records import decode
from samestory.readers.records import MAX_RECORD_BYTES
from samestory.settings import InputSettings

# So that a body can hold any one article that a file can.
MAX_BODY_BYTES = MAX_RECORD_BYTES
# A body of that size holds about 30,000 flashes. The decisions on tiny records would otherwise take gigabytes.
MAX_BODY_RECORDS = 50_000

ARTICLE = {"$ref": "#/components/schemas/Article"}
ARTICLE_OR_TEXT = {"anyOf": [ARTICLE, {"type": "string"}]}


async def _read(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "send the file itself as the body, not a form: curl --data-binary @FILE")
    too_long = HTTPException(413, f"the body is longer than {MAX_BODY_BYTES >> 20} MB; send it in parts")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_long
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_long
    return bytes(body)


Body = Annotated[bytes, Depends(_read)]


def documented(schema: dict[str, Any], media_type: str = "application/json") -> dict[str, Any]:
    """The OpenAPI entry of a body that is read here and not by FastAPI, which would know only our own field names."""
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


class Bodies:
    def __init__(self, settings: InputSettings) -> None:
        self._settings, self._fields = settings, Fields(settings)

    def arrivals(self, value: object) -> list[Arrival]:
        """Of a decoded article, or a list of them."""
        if not isinstance(value, list):
            return [Arrival(self._fields.article(value))]
        return self._of_records([(item, f"item {n}") for n, item in enumerate(value[: MAX_BODY_RECORDS + 1], 1)])

    def file(self, body: bytes, name: str) -> list[Arrival]:
        stream = io.BufferedReader(io.BytesIO(body), HEAD_BYTES)
        records = read_records(stream, name, self._fields, self._settings.encoding)
        return self._of_records(list(islice(records, MAX_BODY_RECORDS + 1)))

    def article(self, value: object, place: str = "the body") -> Article:
        article = self._fields.article({"text": value} if isinstance(value, str) else value, place)
        if isinstance(article, Rejection):
            raise InputError(f"{place}: {article.cause}")
        return article

    def pair(self, value: object) -> tuple[Article, Article]:
        if not isinstance(value, dict) or not {"a", "b"} <= value.keys():
            raise InputError('the body must be {"a": article, "b": article}')
        return self.article(value["a"], "a"), self.article(value["b"], "b")

    def _of_records(self, records: list[tuple[object, str]]) -> list[Arrival]:
        if len(records) > MAX_BODY_RECORDS:
            raise HTTPException(413, f"the body has more than {MAX_BODY_RECORDS:,} records; send it in parts")
        return [Arrival(self._fields.article(record, place), place) for record, place in records]


def json(body: bytes) -> object:
    if isinstance(value := decode(body), Rejection):
        cause = value.cause.partition(";")[0] if body.strip() else "it is empty"
        raise HTTPException(400, f"the body: {cause}. Send JSON in UTF-8; POST /files takes other formats")
    return value
