"""A data set's budget as one bar."""

import streamlit as st

from dpviz.charts.escaping import html_text
from dpviz.release.accounts import Account
from dpviz.release.record import Amount
from dpviz.reports.release.statements import number


def budget_meter(account: Account, asked: Amount | None = None) -> None:
    total, spent, left = account.budget.epsilon, account.spent.epsilon, account.left.epsilon
    now = min(asked.epsilon, left) if asked else 0 * left
    parts = {"spent": ("spent", spent), "asked": ("this release", now), "left": ("left", left - now)}
    shown = {kind: part for kind, part in parts.items() if part[1] or kind == "left"}
    bar = "".join(f'<i class="{kind}" style="flex: {epsilon / total:.4f}"></i>' for kind, (_, epsilon) in shown.items())
    key = "".join(
        f'<span><i class="{kind}"></i>{number(epsilon)} {word}</span>' for kind, (word, epsilon) in shown.items()
    )
    st.html(
        f'<div class="release-meter"><p>Total ε of {number(total)} for “{html_text(account.name)}”</p>'
        f'<div aria-hidden="true">{bar}</div><p>{key}</p></div>'
    )
