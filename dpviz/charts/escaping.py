"""Users' text, such as a file's or a column's name, made inert for each place that would interpret it."""

import html
import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, icons and emoji after backslashes are resolved, so these need an invisible break instead.
_FOUND_LATER = re.compile(r"(?i)(?<=:)(?=//|[\w/+-]+:)|(?<=www)(?=\.)|(?<=@)")
_WORD_JOINER = "\u2060"


def markdown_text(text: str) -> str:
    """For Streamlit's labels, options, captions, alerts and table headers."""
    return _PUNCTUATION.sub(r"\\\g<0>", _FOUND_LATER.sub(_WORD_JOINER, " ".join(text.split())))


def plotly_text(text: str) -> str:
    """For Plotly's titles, names and hover templates."""
    return html.escape(text, quote=False).replace("%{", f"%{_WORD_JOINER}{{")


def html_text(text: str) -> str:
    """For HTML, between tags or inside a quoted attribute."""
    return html.escape(text)
