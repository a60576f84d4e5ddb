"""The ledger, and one release from it. Everything here is read back from the ledger, so it draws no noise."""

from collections.abc import Callable
from typing import Literal

import streamlit as st

from dpviz.app.release.meter import budget_meter
from dpviz.app.session import open_in_explore, use_own_data
from dpviz.app.shell import input_errors_shown, page
from dpviz.charts.assets import PLOTLY_CONFIG
from dpviz.charts.escaping import html_text, markdown_text
from dpviz.charts.release_figure import release_figure, value_text
from dpviz.charts.wording import short_number
from dpviz.errors import InputError
from dpviz.release.ledger import Ledger
from dpviz.release.record import Outcome, Release
from dpviz.release.stand_in import stand_in_dataset
from dpviz.reports.release import statements
from dpviz.reports.release.card import card_html
from dpviz.reports.release.package import outcome_in, package_zip, results_csv

_CARD_HEIGHT = 900  # the card runs no scripts, so it cannot report its own


def open_release(release_id: int) -> None:
    st.query_params["release"] = str(release_id)


def past_releases(ledger: Ledger) -> None:
    histories = [(account, ledger.releases(account.name)) for account in ledger.accounts()]
    releases = {str(release.id): release for _, history in histories for release in history}
    if not releases:
        st.caption("Every release is kept here with its cost and its result, and reopens for free. There is none yet.")
        return
    chosen = releases.get(st.query_params.get("release", str(max(map(int, releases)))))
    main, side = st.columns([22, 10], gap="large")
    with side, st.container(key="release_ledger", gap="xxsmall"):
        for account, history in sorted(histories, key=lambda pair: -pair[1][-1].id):
            budget_meter(account)
            for release in reversed(history):
                _entry(release, release is chosen)
        st.caption(f"Kept in {markdown_text(str(ledger.path))}")
    with main, input_errors_shown():
        if chosen is None:
            raise InputError("The ledger has no such release. Choose one from the list.")
        _result(chosen, outcome_in(chosen))


def _entry(release: Release, is_chosen: bool) -> None:
    about = f"release {release.id} · {release.created[:10]} · ε = {statements.number(release.request.cost.epsilon)}"
    st.button(
        f"{markdown_text(statements.summary(release))}  \n:small[:gray[{about}]]",
        key=f"release entry {release.id}",
        type="secondary" if is_chosen else "tertiary",
        width="stretch",
        on_click=open_release,
        args=[release.id],
    )


def _result(release: Release, outcome: Outcome) -> None:
    request = release.request
    headline, contents = statements.headline(request, outcome), statements.contents(request, outcome)
    st.html(f'<div class="release-result"><h2>{html_text(headline)}</h2><p>{html_text(contents)}</p></div>')
    for caution in statements.cautions(release):
        st.warning(markdown_text(caution))
    with st.container(horizontal=True):
        _actions(release, outcome)
    if outcome.picture or outcome.modes or outcome.branches:
        figure = release_figure(request.columns, outcome).update_layout(margin_t=30 if len(request.columns) > 2 else 10)
        st.plotly_chart(figure, config=dict(PLOTLY_CONFIG), height=380, key=f"release figure {release.id}")
        st.caption(statements.figure_caption(outcome))
    if outcome.modes:
        st.html(_table(release, outcome))
    st.iframe(card_html(release, outcome), height=_CARD_HEIGHT, alt="Privacy card")


def _actions(release: Release, outcome: Outcome) -> None:
    is_stand_in = release.request.kind == "stand-in"
    if is_stand_in:
        if st.button("Explore it", type="primary"):
            open_in_explore(use_own_data(stand_in_dataset(release)))
        if st.button("Tune on it"):
            st.switch_page(page("tune"), query_params=use_own_data(stand_in_dataset(release)).query())
    downloads: dict[str, tuple[str, str, Callable[[], str | bytes]]] = {
        "Download the package": ("zip", "application/zip", lambda: package_zip(release)),
        "Table as CSV": ("csv", "text/csv", lambda: results_csv(release, outcome)),
        "Privacy card": ("html", "text/html", lambda: card_html(release, outcome)),
    }
    for label, (suffix, mime, make) in downloads.items():
        kind: Literal["primary", "secondary"] = "primary" if suffix == "zip" and not is_stand_in else "secondary"
        st.download_button(label, make, f"release-{release.id}.{suffix}", mime, on_click="ignore", type=kind)


def _table(release: Release, outcome: Outcome) -> str:
    columns, spans = release.request.columns, [high - low for low, high in outcome.bounds]
    rows = [
        "<th></th>" + "".join(f"<th>{html_text(column.name)}</th>" for column in columns) + "<th>people, roughly</th>"
    ]
    for number, mode in enumerate(outcome.modes, start=1):
        cells = "".join(
            f"<td>{value_text(value, column, min(span, 100 * margin or span))} "
            f"<small>± {short_number(margin)}{' days' * column.is_date}</small></td>"
            for column, span, value, margin in zip(columns, spans, mode.position, mode.margin, strict=True)
        )
        rows.append(f"<th>{number}</th>{cells}<td>{mode.people:,}</td>")
    return f'<div class="release-table"><table>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'
