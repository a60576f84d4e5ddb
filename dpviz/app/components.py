"""Registering a function of a module in dpviz/charts/web/ as a Streamlit component."""

import json

import streamlit as st
from streamlit.components.v2.types import ComponentRenderer

from dpviz.app.server import scripts_path


def component(function: str, module: str = "streamlit.js") -> ComponentRenderer:
    # Streamlit resends this text with every run, so it only points to the real module.
    path = json.dumps(f"{scripts_path()}/{module}")
    script = f"const module = await import(location.origin + {path});\nexport default module.{function};"
    return st.components.v2.component(f"dpviz_{function}", js=script, isolate_styles=False)
