"""Step 3: the budget, what this release would cost, and the buttons that spend it."""

from dataclasses import replace
from decimal import Decimal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dpviz import limits
from dpviz.app.release.file_step import KEPT, Upload
from dpviz.app.release.job import spend_button
from dpviz.app.release.meter import budget_meter
from dpviz.app.release.question_step import Question
from dpviz.app.shell import input_errors_shown
from dpviz.charts.escaping import markdown_text
from dpviz.modes.settings import Settings
from dpviz.release.accounts import DEFAULT_BUDGET_DELTA, Account, account_for, stand_in_among
from dpviz.release.ledger import Ledger
from dpviz.release.record import Amount
from dpviz.release.request import release_request, stand_in_request
from dpviz.reports.release import statements

_USUAL_TOTAL = 2.0
_USUAL_STAND_IN_PERCENT = 25


def cost_step(ledger: Ledger, upload: Upload, question: Question | None) -> None:
    existing = ledger.account(upload.payer.name)
    if existing and existing.left.epsilon < Decimal(str(limits.EPSILON_RANGE[0])):
        budget_meter(existing)
        st.warning("This data set’s budget is spent, so it can have no more releases. Past ones reopen for free.")
        return
    account, cost = _amounts(upload, existing, question.saved.settings if question and question.saved else Settings())
    budget_meter(account, cost)
    if question and question.saved and (wanted := question.saved.settings.epsilon) > float(account.left.epsilon):
        st.caption(f"The settings were tuned for ε = {wanted:g}, which is more than is left. Expect more error.")
    for other in [] if existing else ledger.names_for(upload.payer.header_key):
        st.caption(markdown_text(f"“{other}” has the same header. If it holds the same people, use that name."))
    st.markdown(
        f"A guess at whether any one person is in the data will be right **at best {statements.odds(cost)}**, "
        f"or {statements.odds(account.budget)} once the whole budget is spent."
    )
    if not (upload.unit and question):
        _not_yet("Finish step 2." if upload.unit else "Say who is in a row, in step 1.")
        return

    payer = replace(upload.payer, epsilon=float(account.budget.epsilon), delta=float(account.budget.delta))
    upload = replace(upload, payer=payer)
    with input_errors_shown():
        _release_offer(ledger, upload, question, account, cost)
    if len(question.columns) <= limits.MAX_GRID_COLUMNS:
        with st.popover("Try settings on stand-in data first", type="tertiary"):
            _stand_in_offer(ledger, upload, question, account)


def _release_offer(ledger: Ledger, upload: Upload, question: Question, account: Account, cost: Amount) -> None:
    assert upload.unit is not None
    if not question.has_settings:
        _not_yet("Choose other settings in step 2.")
        return
    typed = {"epsilon": float(cost.epsilon), "delta": float(cost.delta)}
    if question.n_modes is not None:
        typed["n_modes"] = question.n_modes
    request = release_request(question.task, question.columns, upload.unit, typed, question.saved)
    account.check(request)
    spend_button(f"Spend ε = {statements.number(cost.epsilon)} and release", "primary", ledger, upload, request)
    st.caption("Each press is a new charge, and is never refunded.")


def _not_yet(why: str) -> None:
    st.button("Release", disabled=True, width="stretch")
    st.caption(why)


def _amounts(upload: Upload, existing: Account | None, settings: Settings) -> tuple[Account, Amount]:
    """The account, as it would be opened if it is new, and the cost that is asked of it."""
    places = st.columns(1 if existing else 2)
    folded = st.popover("δ, the allowance for exceptions", type="tertiary")
    total = total_delta = None
    if existing is None:
        why = "For all releases of this data set together. It can never be changed."
        total = _number(places[0], "Total ε, set once", _USUAL_TOTAL, limits.EPSILON_RANGE, upload.identity, why)
        total_delta = _number(
            folded, "Total δ, set once", DEFAULT_BUDGET_DELTA, limits.DELTA_RANGE, upload.identity, why
        )
    account = account_for(upload.payer.name, existing, total, total_delta)
    # Keyed by the settings, so that a settings file brings its own ε and δ.
    key, left = f"{upload.identity} {settings.epsilon} {settings.delta}", account.left
    epsilon, delta = min(settings.epsilon, float(left.epsilon)), min(settings.delta, float(left.delta))
    return account, Amount.of(
        _number(places[-1], "ε of this release", epsilon, limits.EPSILON_RANGE, key, "Smaller is safer, and noisier."),
        _number(folded, "δ of this release", delta, limits.DELTA_RANGE, key, "Keep it far below 1 ÷ people."),
    )


def _number(place: DeltaGenerator, label: str, value: float, valid: tuple[float, float], key: str, why: str) -> float:
    step = 0.1 if valid is limits.EPSILON_RANGE else 1e-6
    chosen = place.number_input(label, *valid, value, step, "%g", key=f"release {label} {key}", help=why, **KEPT)
    return float(f"{chosen:.12g}")  # the step buttons leave sums such as 0.30000000000000004


def _stand_in_offer(ledger: Ledger, upload: Upload, question: Question, account: Account) -> None:
    assert upload.unit is not None
    st.markdown(
        "Trying settings on the real rows would give them away. Pay once for made-up rows that resemble them, "
        "and use those in Explore and Tune as much as you like."
    )
    percent = st.slider("Share of the total ε", 5, 95, _USUAL_STAND_IN_PERCENT, 5, "%d%%", key="release stand-in share")
    with input_errors_shown():
        request = stand_in_request(question.columns, upload.unit, account.budget, percent / 100)
        if stand_in_among(ledger.releases(account.name), request):
            label = "Open the stand-in data that you have, for free"
        else:
            account.check(request)
            label = f"Spend ε = {statements.number(request.cost.epsilon)} on stand-in data"
        spend_button(label, "secondary", ledger, upload, request)
