"""Starting the app and a browser, for the browser benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]
WINDOW = {"width": 1366, "height": 768}

# Each command is completed by the port.
DPVIZ = (sys.executable, "-c", "from dpviz.cli import main; main()", "--no-browser", "--port")


def streamlit_run(script: Path, *flags: str) -> tuple[str, ...]:
    return (sys.executable, "-m", "streamlit", "run", str(script), "--server.headless=true", *flags, "--server.port")


# Default settings, but for the two that would reach beyond this machine.
ONE_SLIDER_APP = streamlit_run(
    ROOT / "benchmarks" / "one_slider_app.py", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"
)


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    folder: Path  # its working directory, home and data folder

    @property
    def url(self) -> str:
        return f"http://localhost:{self.port}"

    def log(self) -> str:
        return (self.folder / "server.log").read_text(encoding="utf-8")


@contextmanager
def serving(command: Sequence[str] = DPVIZ, env: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Run a server on a free port, in a temporary folder that stands in for the user's own."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as folder, (Path(folder) / "server.log").open("wb") as log:
        own = {"HOME": folder, "XDG_DATA_HOME": folder, "DPVIZ_LEDGER": str(Path(folder) / "ledger.sqlite")}
        environment = {**os.environ, **own, **(env or {})}
        process = subprocess.Popen([*command, str(port)], cwd=folder, env=environment, stdout=log, stderr=log)
        try:
            server = Server(port, process.pid, Path(folder))
            _wait_until_healthy(server, process)
            yield server
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def chromium_path(playwright) -> str | None:
    """The system's Chromium or Chrome, else the one from `playwright install chromium`."""
    names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
    return next(filter(None, map(shutil.which, names)), None)


def _wait_until_healthy(server: Server, process: subprocess.Popen) -> None:
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
        try:
            connection.request("GET", "/_stcore/health")
            if connection.getresponse().status == 200:
                return
        except OSError:
            pass
        finally:
            connection.close()
        time.sleep(0.02)
    raise RuntimeError(f"The server did not start:\n{server.log()}")
