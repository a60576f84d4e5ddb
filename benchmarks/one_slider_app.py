"""The least that a Streamlit app can do, with default settings: what the browser benchmarks compare against."""

import plotly.graph_objects as go
import streamlit as st

value = st.slider("Value", 0, 100, 50)
st.plotly_chart(go.Figure(go.Scatter(y=[value * x % 7 for x in range(10)]), {"title": f"Value {value}"}))
