// The stage: draws a scene from dpviz/charts/scene.py. It needs a global Plotly, stage.css and nothing else.

import { figure, panelGeometry, rangesAfterKey } from "./axes.js";
import { isStill, paintLayer } from "./layers.js";
import { createTransport } from "./transport.js";

const sameAxes = (one, other) => JSON.stringify([one.x, one.y]) === JSON.stringify([other.x, other.y]);

/**
 * Fill `root` with a stage. `config` is Plotly's. `onClick([x, y])`, if given, replaces zooming and gets the
 * clicked point in the unit square. `show(scene)` resolves once the scene is drawn.
 */
export function createStage(root, { config, onClick }) {
  const { Plotly } = globalThis;
  root.classList.add("dpviz-stage");
  root.classList.toggle("dpviz-clickable", Boolean(onClick));
  root.innerHTML = `
    <div class="dpviz-picture" role="img" tabindex="0">
      <canvas></canvas><canvas></canvas><div class="dpviz-titles"></div><div></div>
    </div>
    <div class="dpviz-bar">
      <div class="dpviz-transport"></div>
      <button type="button" class="dpviz-word" hidden>Reset zoom</button>
      <button type="button" class="dpviz-word" title="Save the stage as a picture" hidden>Save PNG</button>
    </div>`;
  const [picture, bar] = root.children;
  const [stillCanvas, movingCanvas, titles, plot] = picture.children;
  const [controls, resetButton, saveButton] = bar.children;
  let scene = null, pen = null, time = 0, drawnFigure = "", drawnStills = "", painted = 0, queue = Promise.resolve();

  const transport = createTransport(controls, (now) => {
    time = now;
    paint(movingCanvas);
  });

  function paint(canvas, scale = devicePixelRatio) {
    const { width, height } = plot._fullLayout;
    const size = [Math.round(width * scale), Math.round(height * scale)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    const context = canvas.getContext("2d");
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.clearRect(0, 0, width, height);
    scene.panels.forEach(({ layers }, panel) => {
      const { box, x, y } = panelGeometry(plot, scene, panel);
      context.save();
      context.beginPath();
      context.rect(...box);
      context.clip();
      for (const layer of layers) {
        if (isStill(layer) === (canvas === stillCanvas)) paintLayer({ ...pen, context, x, y }, layer, time);
      }
      context.restore();
    });
  }

  function repaint(scale) {
    paint(stillCanvas, scale);
    paint(movingCanvas, scale);
  }

  function readPen() {
    const style = getComputedStyle(root);
    const rule = style.borderTopColor, paper = style.outlineColor; // stage.css parks the theme's colours there
    return { ink: style.color, font: style.fontFamily, rule, paper };
  }

  function followZoom() {
    const { box: [left, top, width, height], x, y } = panelGeometry(plot, scene, 0);
    const edges = [x(0) - left, left + width - x(1), y(1) - top, top + height - y(0)];
    resetButton.hidden = edges.every((edge) => edge > 0 && edge < 0.03 * Math.max(width, height));
    repaint();
  }

  function writeTitles() {
    titles.replaceChildren(...scene.panels.map(({ title }, panel) => {
      const [left, , width] = panelGeometry(plot, scene, panel).box;
      const style = `left: ${left}px; width: ${width}px`;
      return Object.assign(document.createElement("b"), { textContent: title, style });
    }));
  }

  function resetZoom() {
    const [, { xaxis, yaxis }] = figure(scene, pen, { config });
    Plotly.relayout(plot, { "xaxis.range": xaxis.range, "yaxis.range": yaxis.range });
  }

  async function drawAxes(next) {
    const parts = figure(next, pen, { config, clickable: Boolean(onClick), narrow: picture.clientWidth < 560 });
    Object.assign(parts[1], { width: picture.clientWidth || 600, height: picture.clientHeight || 300 });
    const described = JSON.stringify(parts), first = !drawnFigure;
    if (described === drawnFigure) return;
    drawnFigure = described;
    if (scene && sameAxes(scene, next)) { // zoom survives anything but a change of axes
      for (const name of Object.keys(parts[1]).filter((name) => /^[xy]axis/.test(name))) {
        parts[1][name].range = [...plot._fullLayout[name.slice(0, 5)].range];
      }
    }
    await Plotly.react(plot, ...parts);
    if (!first) return;
    plot.on("plotly_relayout", followZoom);
    plot.on("plotly_relayouting", followZoom);
    plot.on("plotly_doubleclick", resetZoom);
  }

  async function draw(next) {
    pen = readPen();
    await drawAxes(next);
    const previous = scene;
    scene = next;
    picture.ariaLabel = scene.description;
    saveButton.hidden = !scene.savable;
    writeTitles();
    const isNew = scene.stamp !== previous?.stamp, isNewStory = scene.story !== previous?.story;
    const stills = drawnFigure + JSON.stringify(scene.panels.map(({ layers }) => layers.filter(isStill)));
    if (isNew || isNewStory) transport.load(scene.beats, isNewStory);
    else paint(movingCanvas);
    if (stills !== drawnStills) followZoom();
    drawnStills = stills;
    if (isNew) root.dataset.dpvizPainted = ++painted;
  }

  // Plotly draws asynchronously, so scenes take turns; one that fails must not block the next.
  const inTurn = (work) => (queue = queue.then(work, work));
  const redraw = () => inTurn(() => scene && draw(scene));

  async function savePng() {
    const scale = 2, { width, height } = plot._fullLayout;
    const axes = new Image();
    const layout = { ...plot.layout, font: { ...plot.layout.font, family: "sans-serif" } }; // an image gets no web fonts
    axes.src = await Plotly.toImage({ data: plot.data, layout }, { format: "png", width, height, scale });
    await axes.decode();
    const sheet = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
    const context = sheet.getContext("2d");
    context.fillStyle = pen.paper;
    context.fillRect(0, 0, sheet.width, sheet.height);
    repaint(scale);
    for (const part of [stillCanvas, movingCanvas, axes]) context.drawImage(part, 0, 0);
    repaint();
    Object.assign(context, { font: `600 ${15 * scale}px ${pen.font}`, fillStyle: pen.ink });
    for (const title of titles.children) context.fillText(title.textContent, scale * title.offsetLeft, scale * 18);
    Object.assign(context, { font: `${12 * scale}px ${pen.font}`, textAlign: "right", globalAlpha: 0.7 });
    context.fillText("A simulation that shows raw rows", sheet.width - 4 * scale, scale * 18);
    Object.assign(document.createElement("a"), { href: sheet.toDataURL(), download: "dpviz-simulation.png" }).click();
  }

  saveButton.onclick = savePng;
  resetButton.onclick = resetZoom;
  picture.onkeydown = (event) => {
    const ranges = scene && !event.ctrlKey && !event.metaKey && rangesAfterKey(plot, event.key);
    if (!ranges) return;
    event.preventDefault();
    Plotly.relayout(plot, ranges);
  };
  picture.onclick = (event) => {
    if (!onClick || !scene) return;
    const corner = picture.getBoundingClientRect();
    scene.panels.forEach((_, panel) => {
      const { x, y } = panelGeometry(plot, scene, panel);
      const across = (event.clientX - corner.left - x(0)) / (x(1) - x(0));
      const up = (event.clientY - corner.top - y(0)) / (y(1) - y(0));
      if ([across, up].every((share) => share >= 0 && share <= 1)) onClick([across, up]);
    });
  };

  const resizes = new ResizeObserver(redraw);
  resizes.observe(picture);
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  scheme.addEventListener("change", redraw);

  return {
    show: (next) => inTurn(() => draw(next)),
    destroy() {
      resizes.disconnect();
      scheme.removeEventListener("change", redraw);
      inTurn(() => {
        transport.stop();
        Plotly.purge(plot);
      });
    },
  };
}
