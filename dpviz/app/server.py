"""What dpviz adds to Streamlit's web server: its scripts, its guards and a warm start."""

import os
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from threading import Thread

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dpviz.charts.assets import PLOTLY_SCRIPT, WEB_FOLDER
from dpviz.limits import ONE_THREAD

_SCRIPTS = {path.name: path for path in (PLOTLY_SCRIPT, *WEB_FOLDER.glob("*.js"))}
# Whatever ends up on a page, the browser contacts no other host.
_CONTENT_POLICY = "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'"


def scripts_path() -> str:
    return f"{_base_path()}/dpviz"


def routes() -> list[Route]:
    return [Route(scripts_path() + "/{name}", _script)]


def middleware() -> list[Middleware]:
    # Streamlit checks its allowed hosts for the websocket alone, and not for downloads.
    hosts = st.get_option("server.allowedHosts") or ["*"]
    return [Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False), Middleware(_with_policy)]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    MultiPartParser.spool_max_size = 0  # no limit: Starlette would move an upload over 1 MB to disk
    address = f"http://localhost:{st.get_option('server.port')}{_base_path()}"
    print(f"dpviz is running at {address} (Ctrl+C stops it)", flush=True)
    os.environ.update(ONE_THREAD | dict(os.environ))  # read when NumPy is first imported, which is next
    Thread(target=import_module, args=["dpviz.app.explore.page"], daemon=True).start()  # while the browser loads
    if not st.get_option("server.headless"):
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    yield


def _base_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


async def _script(request: Request) -> Response:
    path = _SCRIPTS.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    # Naming an encoding skips gzip, which takes longer for Plotly than sending it does on a local network.
    headers = {
        "Content-Encoding": "identity",
        "Cache-Control": "max-age=86400" if path == PLOTLY_SCRIPT else "no-cache",
    }
    return FileResponse(path, media_type="text/javascript", headers=headers)


def _with_policy(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _CONTENT_POLICY
            await send(message)

        await app(scope, receive, send_with_policy)

    return guarded
