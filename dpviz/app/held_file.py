"""A file uploader whose file outlasts a visit to another page, until the visitor removes it."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dpviz.charts.escaping import html_text


@dataclass(frozen=True, eq=False)
class HeldFile:
    identity: str
    name: str
    content: bytes


def held_file(
    label: str, key: str, on_change: Callable[[], None] = lambda: None, suffix: str | None = None
) -> HeldFile | None:
    state, held_key = st.session_state, f"held {key}"

    def hold(file: HeldFile | None) -> None:
        _drop_upload(state.pop(held_key, None))
        state[held_key] = file
        on_change()

    def take() -> None:
        given = state[key]
        hold(HeldFile(given.file_id, given.name, given.getvalue()) if given else None)

    file: HeldFile | None = state.get(held_key)
    if file is None or state.get(key):
        st.file_uploader(label, suffix, key=key, on_change=take, label_visibility="collapsed")
        return file
    # Streamlit empties an uploader that was off the page, and cannot fill it again.
    with st.container(key=f"held-{key}", border=True, horizontal=True, vertical_alignment="center", wrap=False):
        st.html(f'<p class="held-file">{html_text(file.name)}</p>')
        st.button("Remove", f"remove {key}", icon=":material/close:", type="tertiary", on_click=hold, args=[None])
    return file


def _drop_upload(file: HeldFile | None) -> None:
    """Streamlit would keep its own copy for the rest of the session."""
    context = get_script_run_ctx()
    if file and context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        context.uploaded_file_mgr.remove_file(context.session_id, file.identity)
