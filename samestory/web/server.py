"""Listening."""

import os
import socket

import uvicorn
from starlette.types import ASGIApp

from samestory.errors import SettingsError
from samestory.settings.serving import ServeSettings

_STOP_SECONDS = 10


def listen(settings: ServeSettings) -> socket.socket:
    """Before anything slow, so that a taken port is reported at once. Clients wait in its queue meanwhile."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise SettingsError(f"cannot listen on {settings.host} port {settings.port}: {cause}") from None
    # Connections inherit it. Without it, each small answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def create_server(app: ASGIApp) -> uvicorn.Server:
    """There is no access log: it would record what people search for, and the feed's key."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=_STOP_SECONDS,
    )
    return uvicorn.Server(config)
