// A chart's legend, log switch and zoom, as buttons, so that a keyboard can work them.

const SHORTEST_DRAG_PIXELS = 8;

function button(text, onClick, pressed) {
  const element = document.createElement("button");
  element.type = "button";
  element.textContent = text;
  if (pressed !== undefined) element.setAttribute("aria-pressed", pressed);
  element.addEventListener("click", () => {
    const isOn = element.getAttribute("aria-pressed") === "false";
    if (pressed !== undefined) element.setAttribute("aria-pressed", isOn);
    onClick(isOn);
  });
  return element;
}

function legend(instance) {
  return instance.data.datasets.flatMap(({ label, borderColor }, index) => {
    if (!label) return [];
    const entry = button(label, (isOn) => (isOn ? instance.show(index) : instance.hide(index)), true);
    entry.className = "series";
    entry.style.setProperty("--series", borderColor);
    return [entry];
  });
}

function logSwitch(instance, chart) {
  const isPositive = chart.series.every(({ points }) => points.every(({ y }) => y > 0));
  if (!isPositive) return [];
  const toggle = (isOn) => {
    Object.assign(instance.options.scales[chart.horizontal ? "x" : "y"], { type: isOn ? "logarithmic" : "linear", beginAtZero: chart.y.zero && !isOn });
    instance.update();
  };
  return [button("Log scale", toggle, chart.y.log)];
}

function zoom(instance, chart) {
  if (chart.type !== "line" || (chart.x.labels?.length ?? Infinity) <= 12) return [];
  const setRange = (min, max) => {
    const whole = (value, round) => (chart.x.labels && value !== undefined ? Math.max(0, round(value)) : value);
    Object.assign(instance.options.scales.x, { min: whole(min, Math.floor), max: whole(max, Math.ceil) });
    instance.update();
  };
  const step = (from, to) => () => {
    const { min, max } = instance.scales.x;
    setRange(min + (max - min) * from, min + (max - min) * to);
  };
  dragToZoom(instance, setRange);
  const actions = { "Zoom in": step(0.25, 0.75), Earlier: step(-0.5, 0.5), Later: step(0.5, 1.5), "Show all": () => setRange() };
  return Object.entries(actions).map(([text, action]) => button(text, action));
}

function dragToZoom(instance, setRange) {
  const { canvas } = instance;
  const band = canvas.parentElement.querySelector(".dragged") ?? canvas.parentElement.appendChild(document.createElement("div"));
  Object.assign(band, { className: "dragged", hidden: true });
  let start = null;
  canvas.onpointerdown = (event) => {
    start = event.offsetX;
    instance.wasDragged = false;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ offsetX }) => {
    if (start === null || Math.abs(offsetX - start) < SHORTEST_DRAG_PIXELS) return;
    instance.wasDragged = true;
    band.hidden = false;
    Object.assign(band.style, { left: `${Math.min(start, offsetX)}px`, width: `${Math.abs(offsetX - start)}px` });
  };
  canvas.onpointerup = canvas.onpointercancel = ({ type, offsetX }) => {
    const ends = [start, offsetX].map((pixel) => instance.scales.x.getValueForPixel(pixel)).sort((a, b) => a - b);
    if (instance.wasDragged && type === "pointerup") setRange(...ends);
    start = null;
    band.hidden = true;
  };
}

export function addControls(element, instance, chart) {
  element.querySelector(".chart-controls")?.remove();
  const bar = document.createElement("div");
  bar.className = "chart-controls";
  const tools = document.createElement("span");
  tools.append(...zoom(instance, chart), ...logSwitch(instance, chart));
  bar.append(...legend(instance), tools);
  element.querySelector(".canvas").before(bar);
}
