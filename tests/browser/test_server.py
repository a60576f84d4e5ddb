"""Streamlit's leaky defaults are closed, whichever way the app is started."""

import os
import signal
import socket
import sys
from http.client import HTTPConnection
from pathlib import Path

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.NewSession_pb2 import Config
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.serving import ROOT, serving, streamlit_run
from tests.browser.stage import visit

LISTENERS = Path("/proc/net/tcp")


@pytest.fixture(scope="module", params=["dpviz", "streamlit run"])
def started(request, server):
    if request.param == "dpviz":
        yield server
    else:
        with serving(streamlit_run(ROOT / "app.py")) as other:
            yield other


def status_for_host(server, host):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", "/", headers={"Host": host})
    status = connection.getresponse().status
    connection.close()
    return status


def open_websocket(server, host):
    own_server = socket.create_connection(("127.0.0.1", server.port))
    with own_server, connect(f"ws://{host}/_stcore/stream", sock=own_server):
        pass


@pytest.mark.skipif(not LISTENERS.exists(), reason="reads Linux's table of sockets")
def test_it_listens_on_loopback_alone(started):
    sockets = [line.split() for table in LISTENERS.parent.glob("tcp*") for line in table.read_text().splitlines()]
    listening = {fields[1] for fields in sockets if fields[3] == "0A" and fields[1].endswith(f":{started.port:04X}")}
    assert listening == {f"0100007F:{started.port:04X}"}


def test_it_answers_to_its_own_name_alone(started):
    assert status_for_host(started, "localhost") == 200
    assert status_for_host(started, "elsewhere.test") == 400
    open_websocket(started, "localhost")
    with pytest.raises(InvalidStatus):
        open_websocket(started, "elsewhere.test")


def test_the_browser_is_told_to_send_nothing_away(started, page):
    frames, requested = [], []
    page.on("websocket", lambda stream: stream.on("framereceived", lambda frame: frames.append(frame)))
    page.on("request", lambda request: requested.append(request))
    visit(page, started.url)
    config = next(m.new_session.config for m in map(ForwardMsg.FromString, frames) if m.HasField("new_session"))
    assert not config.gather_usage_stats
    assert config.show_error_links == Config.SHOW_ERROR_LINKS_FALSE
    assert page.locator(".js-plotly-plot").evaluate("plot => plot._context.showSendToCloud") is False
    assert "default-src 'self'" in requested[0].response().headers["content-security-policy"]
    assert all(request.url.removeprefix("blob:").startswith(started.url) for request in requested)


def test_an_exception_shows_none_of_its_text(page, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_bytes((ROOT / ".streamlit" / "config.toml").read_bytes())
    (tmp_path / "failing.py").write_text("float('secret' + ' cell')")
    with serving(streamlit_run(tmp_path / "failing.py")) as failing:
        page.goto(failing.url)
        expect(page.get_by_test_id("stException")).to_be_visible()
        assert "secret" not in page.content()


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux process calls")
def test_ctrl_c_stops_it_quietly():
    with serving() as stopped:
        os.kill(stopped.pid, signal.SIGINT)
        os.waitid(os.P_PID, stopped.pid, os.WEXITED | os.WNOWAIT)
        assert "Traceback" not in stopped.log()
