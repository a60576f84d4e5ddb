// Runs the page that dpviz/reports/demo writes: the slider picks among runs that Python has already made.

import { createSliders } from "./sliders.js";
import { createStage } from "./stage.js";

const { runs, layers, slider, config } = JSON.parse(document.getElementById("demo").textContent);
const stage = createStage(document.getElementById("stage"), { config });

function show(stop) {
  const { scene, sentence } = runs[stop];
  const panels = scene.panels.map((panel) => ({ ...panel, layers: panel.layers.map((number) => layers[number]) }));
  document.getElementById("sentence").textContent = sentence;
  stage.show({ ...scene, panels });
}

createSliders(document.getElementById("slider"), (_name, stop) => show(stop)).show([slider]);
show(slider.stop);
