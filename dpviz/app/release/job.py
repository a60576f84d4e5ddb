"""One press of a button makes one release, however often Streamlit reruns or interrupts the page meanwhile."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

import streamlit as st

from dpviz.app.release.file_step import Upload
from dpviz.release.ledger import Ledger
from dpviz.release.publishing import publish
from dpviz.release.record import Release, Request

_WORKERS = ThreadPoolExecutor(2, "release")
_JOB, _PRESSES = "release job", "release presses"


@dataclass
class _Job:
    share_read: float = 0.0
    future: Future[Release] = field(init=False)

    def report(self, share_read: float) -> None:
        self.share_read = share_read


def spend_button(label: str, ledger: Ledger, upload: Upload, request: Request, *, primary: bool) -> None:
    state = st.session_state
    # A button is used once and then replaced, so the second half of a double click lands on nothing.
    key = f"release button {primary} {state.get(_PRESSES, 0)}"
    kind = "primary" if primary else "secondary"
    if st.button(label, key=key, type=kind, width="stretch", disabled=_JOB in state) and _JOB not in state:
        job = _Job()
        state[_PRESSES] = state.get(_PRESSES, 0) + 1
        state[_JOB] = job
        job.future = _WORKERS.submit(
            publish, ledger, upload.payer, request, lambda: upload.read(request.columns, job.report)
        )


def await_job() -> Release | None:
    """The release that this visitor has under way, once it is recorded."""
    job: _Job | None = st.session_state.get(_JOB)
    if job is None:
        return None
    bar = st.empty()
    while wait([job.future], timeout=0.2).not_done:
        bar.progress(0.9 * job.share_read, "Reading the file" if job.share_read < 1 else "Asking through noise")
    bar.empty()
    del st.session_state[_JOB]
    return job.future.result()
