"""Who may ask: never another site's page, and with a token, nobody who lacks it."""

import hmac
from base64 import b64decode
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from samestory.settings.serving import is_loopback

FEED = "/feed.atom"
_PAGES = ("/", "/docs")
_HEADERS = {
    # Trusted Types makes a browser refuse any attempt of the page's own scripts to parse a string as markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def feed_key(token: str) -> str:
    """Feed readers store and log their URLs, so theirs holds a key that cannot write and does not reveal the token."""
    return hmac.new(token.encode(), b"feed", "sha256").hexdigest()[:32]


class Guard:
    """There are no cookies: a browser would send them to every other port of the same host."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cache-Control"] = "no-cache" if _holds_no_data(scope["path"]) else "no-store"
            await send(message)

        await (self._refusal(request) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        path = request.scope["path"]
        # Another site can point a name of its own at loopback. It would still lack a token.
        if not self._token and not is_loopback(_host_name(request.headers.get("host", ""))):
            return _refused(403, "use localhost as the host name; to be reached by another, serve needs a token")
        if _is_from_another_site(request):
            return _refused(403, "requests from another site's page are refused")
        if self._token and not _holds_no_data(path) and not _is_authorised(request, self._token):
            challenge = {"WWW-Authenticate": 'Basic realm="samestory"' if path == FEED else "Bearer"}
            return _refused(401, "send the token, as in `Authorization: Bearer TOKEN`", challenge)
        return None


def _holds_no_data(path: str) -> bool:
    return path in (*_PAGES, "/healthz") or path.startswith("/page/")


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def _is_from_another_site(request: Request) -> bool:
    """Browsers set these headers and pages cannot. Programs send neither."""
    headers = request.headers
    if request.method == "GET" and request.scope["path"] in _PAGES and headers.get("sec-fetch-dest") == "document":
        return False  # A link in an alert.
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")


def _is_authorised(request: Request, token: str) -> bool:
    if request.scope["path"] == FEED and (key := request.query_params.get("key")):
        return hmac.compare_digest(key.encode(), feed_key(token).encode())
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    given = credentials.strip().encode()
    if scheme.lower() == "basic" and request.scope["path"] == FEED:
        try:
            return hmac.compare_digest(b64decode(given).partition(b":")[2], token.encode())
        except ValueError:
            return False
    return scheme.lower() == "bearer" and hmac.compare_digest(given, token.encode())


def _refused(status: int, cause: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": cause}, status, headers)
