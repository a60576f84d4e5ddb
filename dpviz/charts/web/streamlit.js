// Mounts the stage and the sliders as Streamlit components. Streamlit calls these again on every change of data.

import { createSliders } from "./sliders.js";
import { createStage } from "./stage.js";

const IDLE_MS = 120;
const PATIENCE_MS = 5000; // a request that fails on the server is never acknowledged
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

// One request is in flight at a time; moves made meanwhile wait, and only the latest of each slider is sent.
export function sliders(component) {
  const instance = mount(component, (made) =>
    createSliders(made.root, (name, stop, settled) => {
      made.waiting = { stops: { ...made.waiting?.stops, [name]: stop }, settled };
      send(made);
    }));
  if (instance.sent?.serial === component.data.acknowledged) release(instance);
  instance.widget.show(component.data.sliders, Object.keys({ ...instance.sent?.stops, ...instance.waiting?.stops }));
}

function send(instance) {
  if (instance.sent || !instance.waiting) return;
  instance.sent = { ...instance.waiting, serial: performance.timeOrigin + performance.now() };
  instance.waiting = null;
  instance.patience = setTimeout(() => release(instance), PATIENCE_MS);
  instance.component.setStateValue("move", instance.sent);
}

function release(instance) {
  clearTimeout(instance.patience);
  instance.sent = null;
  send(instance);
}
