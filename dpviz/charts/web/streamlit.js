// Mounts the stage and the sliders as Streamlit components. Streamlit calls these again on every change of data.

import { createSliders } from "./sliders.js";
import { createStage } from "./stage.js";

const IDLE_MS = 120;
const PATIENCE_MS = 5000; // a request that fails on the server is never acknowledged
const MOVES_IN_FLIGHT = 2;
const mounted = new WeakMap();
let plotlyLoaded = null;

function loadPlotly() {
  return plotlyLoaded ??= new Promise((resolve, reject) => {
    const src = new URL("plotly.min.js", import.meta.url);
    document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve, onerror: reject }));
  });
}

function mount(component, create) {
  const { parentElement } = component;
  if (!mounted.has(parentElement)) {
    const instance = { root: parentElement.appendChild(document.createElement("div")) };
    mounted.set(parentElement, instance);
    instance.widget = create(instance);
  }
  return Object.assign(mounted.get(parentElement), { component });
}

/** `create` may make another Plotly widget with the same `show` and `destroy`. */
export async function stage(component, create = createStage) {
  await loadPlotly();
  const { data } = component;
  const instance = mount(component, (made) => {
    const onClick = (point) => made.component.setTriggerValue("click", point);
    return create(made.root, { config: data.config, onClick: data.clickable ? onClick : undefined });
  });
  if (data.height) instance.root.style.setProperty("--dpviz-height", `${data.height}px`);
  clearTimeout(instance.idle);
  await instance.widget.show(JSON.parse(data.scene));
  clearTimeout(instance.idle);
  if (data.unfinished) instance.idle = setTimeout(() => instance.component.setTriggerValue("idle", true), IDLE_MS);
  return () => {
    if (component.parentElement.isConnected) return; // Streamlit also cleans up after a call that a newer one overtook
    clearTimeout(instance.idle);
    instance.widget.destroy();
  };
}

// While the server works on one move, the next waits there, so it never idles while the browser draws.
// Later moves wait here, and only the latest of each slider is sent.
export function sliders(component) {
  const instance = mount(component, (made) => {
    made.sent = [];
    return createSliders(made.root, (name, stop, settled) => {
      made.waiting = { stops: { ...made.waiting?.stops, [name]: stop }, settled };
      send(made);
    });
  });
  release(instance, component.data.acknowledged);
  instance.widget.show(component.data.sliders, Object.keys(unanswered(instance)));
}

const unanswered = ({ sent, waiting }) => ({ ...sent.at(-1)?.stops, ...waiting?.stops });

function send(instance) {
  if (instance.sent.length >= MOVES_IN_FLIGHT || !instance.waiting) return;
  // Streamlit drops a queued move for a newer one, which must therefore repeat it.
  const serial = Math.max(Date.now(), (instance.serial ?? 0) + 1);
  const move = { stops: unanswered(instance), settled: instance.waiting.settled, serial };
  Object.assign(instance, { sent: [...instance.sent, move], waiting: null, serial });
  setTimeout(() => release(instance, serial), PATIENCE_MS);
  instance.component.setStateValue("move", move);
}

function release(instance, serial) {
  instance.sent = instance.sent.filter((move) => move.serial > serial);
  send(instance);
}
