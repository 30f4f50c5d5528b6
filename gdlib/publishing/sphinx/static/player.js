// Shows a lab's recorded frames, one for each combination of its controls' stops.
// An element's data-player describes the controls. The next cell's static image is then hidden.
"use strict";

const MAX_FRAME_MILLISECONDS = 400;
const PLAY_MILLISECONDS = 6000;

function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function loadFrames(src) {
  return new Promise((resolve, reject) => {
    const script = createElement("script", { src, onerror: reject });
    script.onload = () => {
      const bytes = Uint8Array.from(atob(script.frames), (character) => character.charCodeAt(0));
      const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
      resolve(new Response(text).json());
      script.remove();
    };
    document.head.append(script);
  });
}

function startPlayer(root) {
  const { controls, framesPerFile, directory, alt, width } = JSON.parse(root.dataset.player);
  const stopIndices = controls.map((control) => control.defaultIndex);
  const files = new Map();
  const clicks = controls.filter((control) => control.kind === "click");
  const picture = createElement("div", { className: clicks.length ? "picture clickable" : "picture" });
  picture.style.setProperty("--width", `${width}px`);
  const status = createElement("p", { className: "status", role: "status" });
  let latestRequest = 0;
  let timer;
  let boxes = [];

  // The picture, the status and the values shown change together, once all has loaded.
  async function showFrame() {
    const request = ++latestRequest;
    const setting = [...stopIndices];
    const index = controls.reduce((sum, { stops }, i) => sum * stops.length + setting[i], 0);
    const file = Math.floor(index / framesPerFile);
    root.ariaBusy = "true";
    try {
      if (!files.has(file)) files.set(file, loadFrames(`${directory}/${file}.js`));
      const [backdrop, frame, statusText, clickStates] = (await files.get(file))[index % framesPerFile];
      const layers = [
        createElement("img", { src: `${directory}/${backdrop}.svg`, alt: `${alt} ${statusText}` }),
        createElement("img", { src: `data:image/svg+xml,${encodeURIComponent(frame)}`, alt: "" }),
      ];
      await Promise.all(layers.map((layer) => layer.decode()));
      if (request !== latestRequest) return;
      picture.replaceChildren(...layers);
      status.textContent = statusText;
      boxes = clickStates.map(([, box]) => box);
      controls.forEach((control, i) => control.display(setting[i], clickStates[clicks.indexOf(control)]?.[0]));
      root.classList.add("live");
    } catch {
      files.delete(file);
      if (request !== latestRequest) return;
      picture.replaceChildren();
      status.textContent = "This picture could not be loaded.";
    }
    root.ariaBusy = "false";
  }

  function selectStop(i, stop) {
    clearTimeout(timer);
    controls.forEach(({ kind }, j) => { if (kind === "button") stopIndices[j] = 0; });
    stopIndices[i] = stop;
    return showFrame();
  }

  async function play(i, stop) {
    const count = controls[i].stops.length;
    const request = latestRequest + 1;
    await selectStop(i, stop);
    if (request === latestRequest && stop + 1 < count)
      timer = setTimeout(play, Math.min(MAX_FRAME_MILLISECONDS, PLAY_MILLISECONDS / count), i, stop + 1);
  }

  const createButton = (textContent, onclick) => createElement("button", { textContent, onclick });

  function createControlView(control, i) {
    const { kind, label, stops } = control;
    const count = stops.length;
    const value = createElement("output");
    control.display = () => {};
    if (kind === "button") return [createButton(label, () => selectStop(i, 1))];
    if (kind === "choice") {
      const menu = createElement("select", {}, ...stops.map((stop) => new Option(stop)));
      menu.onchange = () => selectStop(i, menu.selectedIndex);
      control.display = (stop) => { menu.selectedIndex = stop; };
      return [createElement("label", {}, label, menu)];
    }
    if (kind === "click") {
      const formatPosition = (position) => (position.length > 1 ? `(${position.join(", ")})` : `${position}`);
      control.display = (_, position) => { value.textContent = formatPosition(position); };
      const positionButtons = stops.flatMap(({ position }, stop) => (position ? createButton(formatPosition(position), () => selectStop(i, stop)) : []));
      return [label, value, createElement("small", {}, "Click on the picture, or:"), ...positionButtons];
    }
    const slider = createElement("input", { type: "range", max: count - 1 });
    slider.oninput = () => selectStop(i, slider.valueAsNumber);
    control.display = (stop) => { slider.value = stop; value.textContent = slider.ariaValueText = stops[stop]; };
    const parts = [createElement("label", {}, label, slider), value];
    if (kind === "player") parts.push(
      createButton("Play", () => play(i, stopIndices[i] + 1 < count ? stopIndices[i] + 1 : 0)),
      createButton("Pause", () => selectStop(i, stopIndices[i])),
      createButton("Step", () => selectStop(i, (stopIndices[i] + 1) % count)));
    return parts;
  }

  picture.onclick = (event) => {
    const area = picture.getBoundingClientRect();
    clicks.forEach((click, n) => {
      const [left, top, right, bottom] = boxes[n];
      const pointer = [
        ((event.clientX - area.left) / area.width - left) / (right - left),
        ((event.clientY - area.top) / area.height - top) / (bottom - top),
      ];
      if (pointer.some((fraction) => fraction < 0 || fraction > 1)) return;
      const distances = click.stops.map(({ fractions }) =>
        fractions ? Math.hypot(...fractions.map((fraction, axis) => fraction - pointer[axis])) : Infinity);
      selectStop(controls.indexOf(click), distances.indexOf(Math.min(...distances)));
    });
  };

  const reset = createButton("Reset", () => {
    controls.forEach(({ defaultIndex }, i) => { stopIndices[i] = defaultIndex; });
    clearTimeout(timer);
    showFrame();
  });
  const views = controls.map((control, i) => createElement("span", {}, ...createControlView(control, i)));
  root.append(createElement("div", { className: "controls" }, ...views, reset), createElement("div", { className: "pan" }, picture), status);
  showFrame();
}

document.addEventListener("DOMContentLoaded", () => {
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      startPlayer(target);
    }
  }, { rootMargin: "600px" });
  document.querySelectorAll("[data-player]").forEach((root) => observer.observe(root));
});
