// Plotly's share of the stage: linked axes, the legend and zoom.

const GAP = 0.025;
const MARGIN = 0.012; // around the bounds, so that a mode on the edge shows whole
const suffix = (panel) => (panel ? panel + 1 : "");

function axis({ title, low, high, kind }, pen, fixed) {
  const margin = MARGIN * (high - low);
  return {
    title: { text: title, standoff: 6 },
    type: kind === "date" ? "date" : "linear",
    range: [low - margin, high + margin],
    showticklabels: kind !== "bare",
    fixedrange: fixed || kind === "bare",
    ticks: kind === "bare" ? "" : "outside",
    ticklen: 3,
    nticks: 7,
    tickcolor: pen.rule,
    linecolor: pen.rule,
    showline: true,
    mirror: true,
    showgrid: false,
    zeroline: false,
  };
}

/** The arguments of `Plotly.react` for a scene. They change far less often than its layers do. */
export function figure(scene, pen, { config, clickable, narrow }) {
  const count = scene.panels.length, width = (1 - GAP * (count - 1)) / count;
  const layout = {
    margin: { l: scene.y.kind === "bare" ? 26 : 54, r: 2, t: 26, b: narrow ? 88 : 66, autoexpand: false },
    font: { family: pen.font, size: 12, color: pen.ink },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    hovermode: false,
    showlegend: true,
    legend: {
      orientation: "h",
      yref: "container",
      y: 0,
      yanchor: "bottom",
      x: 0.5,
      xanchor: "center",
      itemclick: false,
      itemdoubleclick: false,
    },
  };
  const traces = scene.legend.map(({ name, symbol, color }) => ({
    name,
    x: [null],
    y: [null],
    mode: symbol === "line" || symbol === "dash" ? "lines" : "markers",
    line: { color: color === "ink" ? pen.ink : color, dash: symbol === "dash" ? "dot" : "solid" },
    marker: { symbol, size: 9, color, line: { color: color === "ink" ? pen.ink : color, width: 1.5 } },
  }));
  scene.panels.forEach((_, panel) => {
    const left = panel * (width + GAP), x = `x${suffix(panel)}`, y = `y${suffix(panel)}`;
    const across = { ...axis(scene.x, pen, clickable), domain: [left, Math.min(1, left + width)], anchor: y };
    const up = { ...axis(scene.y, pen, clickable), anchor: x };
    if (panel) {
      across.matches = "x";
      Object.assign(up, { matches: "y", showticklabels: false, ticks: "", title: { text: "" } });
    }
    layout[`xaxis${suffix(panel)}`] = across;
    layout[`yaxis${suffix(panel)}`] = up;
    traces.push({ x: [], y: [], xaxis: x, yaxis: y, showlegend: false });
  });
  return [traces, layout, { ...config, displayModeBar: false, showTips: false, doubleClick: false }];
}

/** Where a panel lies in the plot, and how the unit square maps to pixels at the present zoom. */
export function panelGeometry(plot, scene, panel) {
  const across = plot._fullLayout[`xaxis${suffix(panel)}`], up = plot._fullLayout[`yaxis${suffix(panel)}`];
  const scale = (drawn, { low, high }) => {
    const from = drawn._offset + drawn.l2p(low), to = drawn._offset + drawn.l2p(high);
    return (share) => from + share * (to - from);
  };
  return {
    box: [across._offset, up._offset, across._length, up._length],
    x: scale(across, scene.x),
    y: scale(up, scene.y),
  };
}

const KEYS = {
  "+": [0, 0, 0.7],
  "=": [0, 0, 0.7],
  "-": [0, 0, 1 / 0.7],
  ArrowLeft: [-0.15, 0, 1],
  ArrowRight: [0.15, 0, 1],
  ArrowUp: [0, 0.15, 1],
  ArrowDown: [0, -0.15, 1],
};

/** The argument of `Plotly.relayout` that zooms or pans for a key, if the key does either. */
export function rangesAfterKey(plot, key) {
  if (!Object.hasOwn(KEYS, key)) return null;
  const [right, up, factor] = KEYS[key], ranges = {};
  for (const [name, shift] of [["xaxis", right], ["yaxis", up]]) {
    const drawn = plot._fullLayout[name], [low, high] = drawn.range.map((end) => drawn.r2l(end));
    const middle = (low + high) / 2 + shift * (high - low), half = factor * (high - low) / 2;
    if (!drawn.fixedrange) ranges[`${name}.range`] = [drawn.l2r(middle - half), drawn.l2r(middle + half)];
  }
  return ranges;
}
