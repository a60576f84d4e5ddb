"""A thumbnail of the kernel's shape."""

from base64 import b64encode
from functools import lru_cache

import numpy as np

from dpviz.charts import palette
from dpviz.kernels import kernel

_WIDTH, _HEIGHT, _ZERO, _REACH = 96, 48, 39, 4.5


@lru_cache
def kernel_sketch(order: int, n_columns: int) -> str:
    """A data: URL of an SVG image of the kernel along one line through its centre."""
    offsets = np.linspace(-_REACH, _REACH, _WIDTH + 1)
    heights = kernel(offsets**2 / 2, n_columns, order)
    points = " ".join(f"{x},{_ZERO - (_ZERO - 2) * y:.1f}" for x, y in enumerate(heights / heights.max()))
    image = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}">'
        f'<path d="M0 {_ZERO}H{_WIDTH}" stroke="{palette.ROWS}" stroke-opacity=".6"/>'
        f'<polyline points="{points}" fill="{palette.PRIVATE}" fill-opacity=".15" stroke="{palette.PRIVATE}"'
        ' stroke-width="1.5"/></svg>'
    )
    return "data:image/svg+xml;base64," + b64encode(image.encode()).decode()
