"""The stage's scripts and styles, for the app to serve and for exports to inline."""

import re
from base64 import b64encode
from functools import cache
from importlib.resources import files
from pathlib import Path

from dpviz.charts import palette

WEB_FOLDER = Path(__file__).parent / "web"
PLOTLY_SCRIPT = Path(str(files("plotly"))) / "package_data" / "plotly.min.js"

# For every Plotly chart: the share button would upload the chart's data to Plotly's cloud.
PLOTLY_CONFIG = {"showSendToCloud": False, "displaylogo": False}


def stage_styles() -> str:
    """The CSS of the stage and the sliders. The page adds --dpviz-paper, its background colour."""
    colors = f":root {{ --dpviz-private: {palette.PRIVATE}; }}\n"
    return colors + (WEB_FOLDER / "stage.css").read_text(encoding="utf-8")


@cache
def module_url(name: str) -> str:
    """A data: URL of one module in web/ with those it imports inlined, to import in a page that has no server."""
    source = (WEB_FOLDER / name).read_text(encoding="utf-8")
    whole = re.sub(r'from "\./([\w.]+)"', lambda found: f'from "{module_url(found[1])}"', source)
    return "data:text/javascript;charset=utf-8;base64," + b64encode(whole.encode()).decode()
