"""One colour and one shape for each thing, everywhere.

The hues are near Okabe and Ito's colour-blind-safe set, at a lightness that shows on light and dark pages alike.
"""

PRIVATE = "#e0662b"
BASELINE = "#2f86d0"
TRUTH = "#12a07c"
ROWS = "#8a8f98"
ACCENT = "#b968a8"  # whatever one figure singles out: a person, a mean fit, a second recipe

# Plotly's names, which the stage also draws.
PRIVATE_SYMBOL, BASELINE_SYMBOL, TRUTH_SYMBOL = "circle", "diamond", "cross-thin"

CLUSTERS = ("#d9a013", "#56b4e9", "#cc79a7", "#4fae8b", "#8f7ee0", "#a9744f", "#9aab3a", "#e58b8b", "#4d8f9e")


def translucent(color: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(color[1:])
    return f"rgba({red},{green},{blue},{opacity})"
