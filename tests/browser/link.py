"""A slow link between a page and the server."""

import re
from contextlib import contextmanager


class SlowLink:
    """Make it before the page is opened."""

    def __init__(self, page):
        self._held = None
        page.route_web_socket(re.compile("_stcore/stream"), self._connect)

    @contextmanager
    def holding_replies(self):
        """What the server sends during the block reaches the page after it."""
        self._held = held = []
        yield
        self._held = None
        for message in held:
            self._socket.send(message)

    def _connect(self, socket):
        self._socket = socket
        socket.connect_to_server().on_message(self._relay)

    def _relay(self, message):
        if self._held is None:
            self._socket.send(message)
        else:
            self._held.append(message)
