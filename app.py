"""The dpviz app: `streamlit run app.py`. Its settings are in .streamlit/config.toml."""

import streamlit as st

from dpviz.app import server, shell

app = st.App(shell.main, routes=server.routes(), middleware=server.middleware(), lifespan=server.lifespan)
