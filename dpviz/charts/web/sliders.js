// Range inputs that report while they are dragged. dpviz/app/sliders.py describes them.

/** Fill `root` with sliders. `onMove(name, stop, settled)` gets an index into the slider's labels, or "auto". */
export function createSliders(root, onMove) {
  root.classList.add("dpviz-sliders");
  const rows = new Map();
  let held = null;

  function addRow(name) {
    const element = document.createElement("div");
    element.className = "dpviz-slider";
    element.innerHTML = `
      <div><span class="dpviz-name"></span><span class="dpviz-value"></span>
        <button type="button" class="dpviz-auto" title="Let the recipe choose">auto</button></div>
      <input type="range" class="dpviz-range" min="0" step="1">
      <div class="dpviz-ends" aria-hidden="true"><span></span><span></span></div>`;
    const [[title, value, auto], input, ends] = [element.children[0].children, ...[...element.children].slice(1)];
    const row = { element, title, value, auto, input, ends };
    input.oninput = () => {
      display(row, row.slider.labels[input.value], false);
      row.unsettled = held === name;
      onMove(name, input.valueAsNumber, !row.unsettled);
    };
    input.onpointerdown = () => (held = name);
    // Browsers differ in which of these comes first, and a drag that ends where it began fires no "change".
    input.onpointerup = input.onpointercancel = input.onchange = () => {
      held = null;
      if (row.unsettled) onMove(name, input.valueAsNumber, true);
      row.unsettled = false;
    };
    auto.onclick = () => onMove(name, auto.ariaPressed === "true" ? input.valueAsNumber : "auto", true);
    rows.set(name, row);
    return row;
  }

  function display({ element, value, auto, input }, label, isAuto) {
    if (value.textContent !== label) value.textContent = label;
    input.ariaValueText = isAuto ? `${label}, automatic` : label;
    input.style.setProperty("--filled", input.value / input.max);
    auto.ariaPressed = String(isAuto);
    element.classList.toggle("dpviz-is-auto", isAuto);
  }

  return {
    /** Draw `sliders`, leaving alone the one being held and those named in `busy`. */
    show(sliders, busy = []) {
      const elements = sliders.map((slider) => {
        const row = rows.get(slider.name) ?? addRow(slider.name);
        row.slider = slider;
        row.title.classList.toggle("dpviz-suggested", slider.isSuggested);
        if (held === slider.name || busy.includes(slider.name)) return row.element;
        row.title.textContent = row.input.ariaLabel = slider.title;
        row.title.title = row.input.ariaDescription = slider.help;
        row.auto.hidden = !slider.offersAuto;
        row.input.max = slider.labels.length - 1;
        row.input.value = slider.stop;
        slider.ends.forEach((text, side) => (row.ends.children[side].textContent = text));
        display(row, slider.label, slider.isAuto);
        return row.element;
      });
      const same = elements.length === root.children.length && elements.every((one, at) => one === root.children[at]);
      if (!same) root.replaceChildren(...elements);
    },
  };
}
