// Mounts the stage and the sliders as Streamlit components. Streamlit calls these again on every change of data.

import { createSliders } from "./sliders.js";
import { createStage } from "./stage.js";

const IDLE_MS = 120;
const REPLACE_MS = 250; // how stale a move that waits on the server may get
const LATE_MS = 600;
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

// While the server works on one move, the next waits there, so that it never idles while the browser draws.
// Streamlit drops a waiting move for a newer one, so each repeats those that are unanswered.
export function sliders(component) {
  const instance = mount(component, (made) => {
    Object.assign(made, { sent: [], serial: 0 });
    return createSliders(made.root, (name, stop, settled) => {
      made.unsent = { stops: { ...made.unsent?.stops, [name]: stop }, settled };
      send(made);
    });
  });
  instance.sent = instance.sent.filter(({ serial }) => serial > component.data.acknowledged);
  awaitAnswer(instance);
  send(instance);
  instance.widget.show(component.data.sliders, Object.keys(unanswered(instance)));
}

const unanswered = ({ sent, unsent }) => ({ ...sent.at(-1)?.stops, ...unsent?.stops });

// The page can then show that its picture is of the old settings.
function awaitAnswer(instance) {
  clearTimeout(instance.lateTimer);
  instance.root.classList.remove("dpviz-late");
  if (instance.sent.length) instance.lateTimer = setTimeout(() => instance.root.classList.add("dpviz-late"), LATE_MS);
}

function send(instance) {
  clearTimeout(instance.timer);
  if (!instance.unsent) return;
  const pause = instance.serial + REPLACE_MS - Date.now();
  if (instance.sent.length > 1 && pause > 0) {
    instance.timer = setTimeout(send, pause, instance);
    return;
  }
  const serial = Math.max(Date.now(), instance.serial + 1);
  const move = { stops: unanswered(instance), settled: instance.unsent.settled, serial };
  Object.assign(instance, { sent: [...instance.sent, move], unsent: null, serial });
  if (instance.sent.length === 1) awaitAnswer(instance);
  instance.component.setStateValue("move", move);
}
