"""A visitor without a browser: it speaks Streamlit's websocket protocol, so that many fit on one machine."""

import json
import time
from uuid import uuid4

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

_PATIENCE = 120


class Visitor:
    def __init__(self, server):
        self.url = server.url
        self.http = requests.Session()
        self.http.trust_env = False
        self.stream = connect(f"ws://localhost:{server.port}/_stcore/stream", max_size=None, proxy=None)
        self.query = self.page = self.session_id = ""
        self.widgets = {}  # by key: (id, fragment id)
        self.errors = []
        self.heard = b""  # all that the server sent in the last run
        self._uploaded = None

    def open(self):
        self._run()

    def move_slider(self, name, stop):
        """Returns the seconds until the server has sent the new picture."""
        identity, fragment = self.widgets["main sliders"]
        move = {"move": {"stops": {name: stop}, "settled": True, "serial": time.time()}}
        start = time.monotonic()
        self._run(WidgetState(id=identity, json_value=json.dumps(move)), fragment=fragment)
        return time.monotonic() - start

    def upload(self, name, content):
        if "file" not in self.widgets:
            self._run(WidgetState(id=self.widgets["Data"][0], string_value="Upload a file…"))
        request = {"request_id": uuid4().hex, "file_names": [name], "session_id": self.session_id}
        self.stream.send(BackMsg(file_urls_request=request).SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        self.http.get(f"{self.url}/_stcore/health")
        token = {"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]}
        self.http.put(self.url + urls.upload_url, files={name: (name, content)}, headers=token).raise_for_status()
        if self._uploaded:  # as the browser does when a file is replaced
            self.http.delete(self.url + self._uploaded.delete_url, headers=token).raise_for_status()
        self._uploaded = urls
        files = [{"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}]
        self._run(WidgetState(id=self.widgets["file"][0], file_uploader_state_value={"uploaded_file_info": files}))

    def _run(self, *changed, fragment=""):
        state = {"query_string": self.query, "page_script_hash": self.page, "fragment_id": fragment}
        self.heard = b""
        self.stream.send(BackMsg(rerun_script={**state, "widget_states": {"widgets": changed}}).SerializeToString())
        while True:
            message = self._receive()
            if message.HasField("script_finished") and message.script_finished != message.FINISHED_EARLY_FOR_RERUN:
                return

    def _receive(self):
        frame = self.stream.recv(_PATIENCE)
        self.heard += frame
        message = ForwardMsg.FromString(frame)
        match message.WhichOneof("type"):
            case "new_session":
                self.session_id = message.new_session.initialize.session_id
            case "navigation":
                self.page = message.navigation.page_script_hash
            case "page_info_changed":
                self.query = message.page_info_changed.query_string
            case "delta" if kind := message.delta.new_element.WhichOneof("type"):
                element = getattr(message.delta.new_element, kind)
                if kind in ("exception", "alert"):
                    self.errors.append(str(element))
                if identity := getattr(element, "id", ""):
                    self.widgets[identity.split("-", 2)[-1]] = identity, message.delta.fragment_id
        return message
