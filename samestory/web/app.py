"""The application: routes, the page's files, and how errors are answered."""

import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp

from samestory.article import Article
from samestory.errors import InputError, SamestoryError, StoreUnavailableError
from samestory.metrics import CONTENT_TYPE
from samestory.settings import InputSettings
from samestory.web.bodies import MAX_BODY_BYTES, MAX_BODY_RECORDS, Bodies
from samestory.web.browsing import browsing_routes
from samestory.web.deciding import deciding_routes
from samestory.web.guard import Guard
from samestory.web.items import NotKeptError
from samestory.web.newsroom import Newsroom

_PAGE = Path(__file__).with_name("page")
_STATUSES = {NotKeptError: 404, InputError: 422, StoreUnavailableError: 503}
_DESCRIPTION = (
    "Articles may have the field names and dates that files may have. "
    f"A body holds at most {MAX_BODY_BYTES >> 20} MB and {MAX_BODY_RECORDS:,} records. "
    'An error is `{"detail": "its cause"}`. If the server has a token, send `Authorization: Bearer TOKEN`.'
)


def create_app(room: Newsroom, inputs: InputSettings, token: str | None) -> ASGIApp:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and browsers insist.
    app = FastAPI(
        title="samestory",
        version=version("samestory"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        exception_handlers={SamestoryError: _explain, RequestValidationError: _explain_query},
        responses={"4XX": {"description": "Refused", "content": {"application/json": {"example": {"detail": "why"}}}}},
    )
    app.include_router(deciding_routes(room, Bodies(inputs)))
    app.include_router(browsing_routes(room, token))
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> Response:
        return FileResponse(_PAGE / "docs.html")

    @app.get("/metrics", response_class=PlainTextResponse)
    def prometheus_metrics() -> Response:
        """Of the articles that this process decided."""
        return Response(room.metrics.render(), media_type=CONTENT_TYPE)

    @app.get("/healthz", response_class=PlainTextResponse)
    async def health() -> Response:
        """200 if the state could be read a moment ago, else 503. It needs no token."""
        return PlainTextResponse("unavailable\n", 503) if "index" in room.problems else PlainTextResponse("ok\n")

    generate = app.openapi
    app.openapi = lambda: _completed(generate(), token)  # type: ignore[method-assign]
    return Guard(GZipMiddleware(app, compresslevel=1), token)


def _completed(document: dict[str, Any], token: str | None) -> dict[str, Any]:
    document["components"]["schemas"]["Article"] = Article.model_json_schema()
    if token:
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
    return document


async def _explain(_: Request, error: Exception) -> Response:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
    return JSONResponse({"detail": str(error)}, status, {"Retry-After": "2"} if status == 503 else None)


async def _explain_query(_: Request, error: RequestValidationError) -> Response:
    causes = (f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
    return JSONResponse({"detail": "; ".join(causes)}, 422)
