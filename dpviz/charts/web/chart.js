// A Plotly figure from dpviz/charts/tuning that fills in without flicker, in the page's own colours.

import { stage } from "./streamlit.js";

const PAUSE_MS = 500; // between two pictures of unfinished work, which has better uses for the processor

/** `onClick` gets the `customdata` of a clicked point. `show({figure, name, description, unfinished})` draws. */
function createChart(root, { config, onClick }) {
  const { Plotly } = globalThis;
  root.classList.add("dpviz-chart");
  root.innerHTML = `
    <div role="img"></div>
    <button type="button" class="dpviz-word" title="Save the chart as a picture">Save PNG</button>`;
  const [plot, saveButton] = root.children;
  let shown = null, drawn = "", painted = 0, queue = Promise.resolve();

  async function draw() {
    if (!shown || !root.isConnected) return;
    const { color, fontFamily, outlineColor: paper } = getComputedStyle(root); // the CSS parks the background there
    const { data, layout } = structuredClone(shown.figure);
    Object.assign(layout, {
      width: root.clientWidth,
      height: root.clientHeight,
      colorway: [color],
      paper_bgcolor: paper,
    });
    Object.assign(layout.font, { color, family: fontFamily });
    layout.hoverlabel = { bgcolor: paper, font: { color, family: fontFamily } };
    const described = JSON.stringify([data, layout]), first = !drawn;
    if (described !== drawn) {
      drawn = described;
      await Plotly.react(plot, data, layout, { ...config, displayModeBar: false });
      root.dataset.dpvizCharted = ++painted;
    }
    plot.ariaLabel = shown.description;
    root.ariaBusy = shown.unfinished;
    if (!first) return;
    plot.on("plotly_click", ({ points }) => points[0].customdata && onClick(points[0].customdata));
    plot.on("plotly_hover", ({ points }) => root.classList.toggle("dpviz-pointing", Boolean(points[0].customdata)));
    plot.on("plotly_unhover", () => root.classList.remove("dpviz-pointing"));
  }

  const redraw = () => queue = queue.then(draw, draw);
  const resizing = new ResizeObserver(redraw);
  resizing.observe(root);
  root.addEventListener("transitionend", redraw); // a change of theme
  saveButton.onclick = () => Plotly.downloadImage(plot, { format: "png", scale: 2, filename: shown.name });

  return {
    async show(next) {
      shown = next;
      await redraw();
      if (next.unfinished) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    },
    destroy() {
      resizing.disconnect();
      Plotly.purge(plot);
    },
  };
}

export const chart = (component) => stage(component, createChart);
