"""Results in, Plotly figures and stage payloads out."""
