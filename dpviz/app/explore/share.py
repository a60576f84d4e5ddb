"""Explore's Share menu: a link for a class, the ready stories, and files to take away."""

from urllib.parse import urljoin

import streamlit as st

from dpviz.app.experiment import DataChoice, Experiment
from dpviz.app.explore.display import CONTROLS, Display
from dpviz.app.session import explore_url


def upload_is_public(data: DataChoice) -> bool:
    """Whether the visitor has said so of this very upload."""
    return st.session_state.get("public upload") == data


def share_menu(experiment: Experiment, display: Display) -> None:
    menu = st.popover("Share", type="tertiary", key="share", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=380):
        _class_link(experiment, display)
        _files(experiment, display)


def _class_link(experiment: Experiment, display: Display) -> None:
    st.markdown("**A link for a class**")
    if experiment.data.is_own:
        st.caption("No link holds your own data. Choose a simulated or bundled data set to share one.")
        return
    hidden = st.pills(
        "Hide", list(CONTROLS), selection_mode="multi", default=["data"], format_func=CONTROLS.__getitem__
    )
    options = {name: st.query_params[name] for name in ("across", "up", "draws") if name in st.query_params}
    if st.checkbox("Open for a projector"):
        options["present"] = "1"
    if hide := ",".join(name for name in CONTROLS if name in hidden or name in display.hidden):
        options["hide"] = hide
    here = (st.context.url or "").rstrip("/") + "/"
    st.code(urljoin(here, explore_url(experiment, **options)), language=None, wrap_lines=True)


def _files(experiment: Experiment, display: Display) -> None:
    data = experiment.data
    st.markdown("**Files to take away**")
    if data.key == "upload":
        st.caption("A picture or a page holds raw rows and seeded noise, so it protects nobody.")
        is_public = st.checkbox("This file is public", upload_is_public(data), key=f"public {data.version}")
        st.session_state["public upload"] = data if is_public else None
    # Imported here because the first picture should not wait for them.
    from dpviz.app.demo_button import demo_button
    from dpviz.app.tune.pins import pin_button
    from dpviz.app.tune.takeaway import run_files

    demo_button(experiment, display.columns, is_public=upload_is_public(data))
    pin_button(experiment)
    run_files(experiment)
