"""One press of a button makes one release, however often Streamlit reruns or interrupts the page meanwhile."""

from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from threading import Thread
from typing import Literal

import streamlit as st

from dpviz.app.release.file_step import Upload
from dpviz.release.ledger import Ledger
from dpviz.release.publishing import publish
from dpviz.release.record import Release, Request

JUST_MADE = "release just made"  # in the session: the id of a release that the page has yet to open
_JOB, _PRESSES = "release job", "release presses"


@dataclass
class _Job:
    share_read: float = 0.0
    made: Future[Release] = field(default_factory=Future)

    def run(self, ledger: Ledger, upload: Upload, request: Request) -> None:
        try:
            self.made.set_result(
                publish(ledger, upload.payer, request, lambda: upload.read(request.columns, self._note))
            )
        except BaseException as error:  # or the page would wait for ever
            self.made.set_exception(error)

    def _note(self, share_read: float) -> None:
        self.share_read = share_read


def spend_button(
    label: str, kind: Literal["primary", "secondary"], ledger: Ledger, upload: Upload, request: Request
) -> None:
    state = st.session_state
    # A press counts only for the cost and the budget that were on screen, and only once: a double click's second
    # half lands on a button that is gone.
    key = f"release button {label} {upload.payer} {request.cost} {state.get(_PRESSES, 0)}"
    if st.button(label, key=key, type=kind, width="stretch", disabled=_JOB in state) and _JOB not in state:
        state[_PRESSES] = state.get(_PRESSES, 0) + 1
        state[_JOB] = job = _Job()
        Thread(target=job.run, args=[ledger, upload, request], daemon=False).start()


def await_job() -> None:
    """Wait for this visitor's release, if one is under way, and rerun the page once it is recorded."""
    job: _Job | None = st.session_state.get(_JOB)
    if job is None:
        return
    bar = st.empty()
    while wait([job.made], timeout=0.2).not_done:
        bar.progress(0.9 * job.share_read, "Reading the file" if job.share_read < 1 else "Asking through noise")
    bar.empty()
    if error := job.made.exception():
        del st.session_state[_JOB]
        raise error
    st.session_state[JUST_MADE] = job.made.result().id
    del st.session_state[_JOB]
    st.rerun()
