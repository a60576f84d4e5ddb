// The story's clock and its controls. Time is counted in beats: beat i plays while time goes from i to i + 1.

const ICONS = {
  play: "M5 3l9 5-9 5z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  back: "M4 4h1.5v8H4zM12 4v8L6 8z",
  forward: "M10.5 4H12v8h-1.5zM4 4v8l6-4z",
};
const icon = (name) => `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;

export function createTransport(root, onTime) {
  root.innerHTML = `
    <button type="button" class="dpviz-play"></button>
    <button type="button" aria-label="Step back" title="Step back">${icon("back")}</button>
    <button type="button" aria-label="Step forward" title="Step forward">${icon("forward")}</button>
    <input type="range" class="dpviz-range" aria-label="Position in the story" min="0" step="0.125">
    <span class="dpviz-caption"></span>`;
  const [toggle, back, forward, scrubber, caption] = root.children;
  let beats = [], time = 0, goal = null, frame = 0, shownPlaying = null;

  function display() {
    const playing = goal !== null, text = beats[Math.max(0, Math.ceil(time) - 1)]?.caption ?? "";
    if (playing !== shownPlaying) {
      toggle.innerHTML = icon(playing ? "pause" : "play");
      toggle.title = toggle.ariaLabel = playing ? "Pause" : "Play";
      shownPlaying = playing;
    }
    if (caption.textContent !== text) caption.textContent = scrubber.ariaValueText = text;
    scrubber.value = time;
    scrubber.style.setProperty("--filled", scrubber.value / beats.length);
    onTime(time);
  }

  function seek(to) {
    cancelAnimationFrame(frame);
    [time, goal] = [to, null];
    display();
  }

  function playTo(to) {
    cancelAnimationFrame(frame);
    goal = to;
    let before = null;
    const advance = (now) => {
      // A hidden tab gets no frames; the story waits for its viewer.
      const seconds = Math.min(0.1, (now - (before ?? now)) / 1000);
      before = now;
      time += seconds / beats[Math.floor(time)].seconds;
      if (time >= goal) return seek(goal);
      display();
      frame = requestAnimationFrame(advance);
    };
    display();
    frame = requestAnimationFrame(advance);
  }

  toggle.onclick = () => {
    if (goal !== null) return seek(time);
    if (time >= beats.length) time = 0;
    playTo(beats.length);
  };
  back.onclick = () => seek(Math.max(0, Math.ceil(time) - 1));
  forward.onclick = () => seek(Math.min(beats.length, Math.floor(time) + 1));
  scrubber.oninput = () => seek(scrubber.valueAsNumber);

  return {
    /** Take on new beats: from the top for a new story, else where the viewer paused, else at the end. */
    load(newBeats, isNewStory) {
      const paused = goal === null && time < beats.length, share = time / beats.length;
      beats = newBeats;
      scrubber.max = beats.length;
      root.hidden = beats.length === 0;
      if (isNewStory && beats.length && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
        time = 0;
        playTo(beats.length);
      } else {
        seek(paused && !isNewStory ? share * beats.length : beats.length);
      }
    },
    stop: () => cancelAnimationFrame(frame),
  };
}
