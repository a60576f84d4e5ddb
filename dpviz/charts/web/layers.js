// Paints one layer of a scene on a canvas. dpviz/charts/scene.py describes each kind.
// `pen` holds the context, the map from the unit square to pixels, and the page's own colours.

const TURN = 2 * Math.PI;
const clamp = (value) => Math.min(1, Math.max(0, value));
const ease = (share) => share * share * (3 - 2 * share);
const mix = (from, to, share) => from.map((value, axis) => value + (to[axis] - value) * share);

function bytes(base64) {
  const letters = atob(base64), values = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) values[at] = letters.charCodeAt(at);
  return values;
}

const decoded = new WeakMap();

function decodedOnce(layer, decode) {
  if (!decoded.has(layer)) decoded.set(layer, decode(layer));
  return decoded.get(layer);
}

/** Whether a layer looks the same throughout the story, and so need not be painted on every frame. */
export const isStill = (layer) => layer.kind !== "climb" && layer.enter === undefined && layer.leave === undefined;

export function paintLayer(pen, layer, time) {
  const entered = layer.enter === undefined ? 1 : clamp(2 * (time - layer.enter));
  const left = layer.leave === undefined ? 0 : clamp(2 * (time - layer.leave));
  const opacity = ease(entered) * (1 - ease(left) * (1 - (layer.remains ?? 0)));
  if (opacity === 0) return;
  pen.context.save();
  pen.context.fillStyle = pen.context.strokeStyle = layer.color === "ink" ? pen.ink : layer.color;
  pen.context.lineJoin = pen.context.lineCap = "round";
  PAINTERS[layer.kind](pen, layer, opacity, time);
  pen.context.restore();
}

function dots({ context, x, y }, layer, opacity) {
  const points = decodedOnce(layer, () => new Uint16Array(bytes(layer.points).buffer));
  const { size } = layer;
  context.globalAlpha = opacity * layer.opacity;
  for (let index = 0; index < points.length; index += 2) {
    const left = x(points[index] / 65535), top = y(points[index + 1] / 65535);
    if (size < 3) { // at this size a square passes for a disc and is far quicker
      context.fillRect(left - size / 2, top - size / 2, size, size);
    } else {
      context.beginPath();
      context.arc(left, top, size / 2, 0, TURN);
      context.fill();
    }
  }
}

function cells({ context, x, y }, layer, opacity) {
  context.globalAlpha = opacity * layer.opacity;
  context.imageSmoothingEnabled = false;
  context.drawImage(decodedOnce(layer, tinted), x(0), y(1), x(1) - x(0), y(0) - y(1));
}

function tinted({ values, shape: [width, height], color }) {
  const image = new ImageData(width, height);
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
  const pixels = new Uint32Array(image.data.buffer);
  bytes(values).forEach((alpha, cell) => (pixels[cell] = red | green << 8 | blue << 16 | alpha << 24));
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return canvas;
}

function trace({ context, x, y }, points) {
  points.forEach(([across, up], index) => context[index ? "lineTo" : "moveTo"](x(across), y(up)));
}

function fillAndStroke(context, { fill = 0, stroke = 0, width = 1, dash = [] }, opacity) {
  context.globalAlpha = opacity * fill;
  if (fill) context.fill("evenodd");
  context.globalAlpha = opacity * stroke;
  context.lineWidth = width;
  context.setLineDash(dash);
  if (stroke) context.stroke();
}

function paths({ context, x, y }, layer, opacity) {
  const points = decodedOnce(layer, () => new Float32Array(bytes(layer.points).buffer));
  let at = 0;
  context.beginPath();
  for (const length of layer.lengths) {
    for (let step = 0; step < length; step++) context[step ? "lineTo" : "moveTo"](x(points[at++]), y(points[at++]));
  }
  fillAndStroke(context, layer, opacity);
}

function ellipse({ context, x, y }, [across, up], [wide, tall], style, opacity) {
  context.beginPath();
  context.ellipse(x(across), y(up), x(wide) - x(0), y(0) - y(tall), 0, 0, TURN);
  fillAndStroke(context, style, opacity);
}

function ellipses(pen, layer, opacity) {
  layer.points.forEach((point, index) => ellipse(pen, point, layer.radii[index], layer, opacity));
}

// Corners for a radius of 1; circles have none.
const CORNERS = {
  diamond: [[0, -1.25], [1.25, 0], [0, 1.25], [-1.25, 0]],
  square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  "triangle-up": [[0, -1.25], [1.15, 0.8], [-1.15, 0.8]],
  "cross-thin": [[-1, 0], [1, 0], [0, 0], [0, -1], [0, 1], [0, 0]],
  "x-thin": [[-0.8, -0.8], [0.8, 0.8], [0, 0], [0.8, -0.8], [-0.8, 0.8], [0, 0]],
};

function mark({ context, x, y, paper }, [across, up], symbol, size, opacity) {
  const corners = CORNERS[symbol], radius = size / 2, left = x(across), top = y(up);
  const solid = !/-(thin|open)$/.test(symbol);
  context.save();
  context.globalAlpha = opacity;
  context.setLineDash([]);
  context.beginPath();
  if (corners) corners.forEach(([right, down]) => context.lineTo(left + right * radius, top + down * radius));
  else context.arc(left, top, radius, 0, TURN);
  context.closePath();
  if (solid) context.strokeStyle = paper; // a halo lifts the mark off the rows
  context.lineWidth = solid ? size / 4 : 1.75;
  context.stroke();
  if (solid) context.fill();
  context.restore();
}

function marks(pen, layer, opacity) {
  const { context, x, y } = pen;
  layer.points.forEach((point) => mark(pen, point, layer.symbol, layer.size, opacity * layer.opacity));
  if (!layer.labels) return;
  Object.assign(context, { font: `600 13px ${pen.font}`, strokeStyle: pen.paper, lineWidth: 3, globalAlpha: opacity });
  context.fillStyle = pen.ink;
  context.textAlign = "center";
  layer.labels.forEach((label, index) => {
    const [across, up] = layer.points[index];
    const at = [x(across), y(up) + (up > 0.92 ? 22 + layer.size / 2 : -10 - layer.size / 2)];
    context.strokeText(label, ...at);
    context.fillText(label, ...at);
  });
}

function climb(pen, layer, opacity, time) {
  const { context } = pen;
  const climbed = clamp((time - layer.climb[0]) / (layer.climb[1] - layer.climb[0]));
  const settled = ease(clamp(time - layer.climb[1]));
  layer.paths.forEach((path, start) => {
    const born = ease(clamp(2 * (time - layer.appear[start])));
    if (born === 0) return;
    const steps = path.length - 1, progress = climbed * steps;
    const step = Math.max(0, Math.ceil(progress) - 1);
    const head = mix(path[step], path[Math.min(step + 1, steps)], ease(progress - step));
    const target = layer.targets[start];
    const strength = opacity * born * (1 - settled * (target ? 1 - (layer.trail ?? 0.7) : 0.8));

    context.beginPath();
    trace(pen, [...path.slice(0, step + 1), head]);
    fillAndStroke(context, { stroke: 0.85, width: layer.size / 6 }, strength);
    mark(pen, path[0], "circle-open", 0.6 * layer.size, 0.8 * strength);
    if (settled === 1) return;
    const noise = layer.noise?.[start][step];
    if (noise && climbed > 0) ellipse(pen, head, noise, { fill: 0.12, stroke: 0.5 }, opacity * (1 - settled));
    const size = layer.size * (2 - born);
    mark(pen, mix(head, target ?? head, settled), layer.symbol, size, opacity * born * (1 - settled));
  });
}

const PAINTERS = { dots, cells, paths, ellipses, marks, climb };
