// Holds label columns in place, shades the edges that hide more, and moves among cells by keyboard.

const MOST_WIDTH_HELD = 0.45; // of the frame
const NARROW_PIXELS = 640;
const LONGEST_ON_A_LINE = 11;
const LONGEST_WORD = 14;
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const WORD_ENDS = /(?<=[_/,:=])(?=\w)|(?<=\.)(?=[a-z])|(?<=[a-z]{3})(?=[A-Z])/;
const unwrappedWidths = new WeakMap();

const labelWidths = (frame) => [...frame.querySelectorAll("thead tr:last-child .label")].map((label) => label.getBoundingClientRect().width);
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

function widthsOf(frame) {
  if (!frame.matches(".stacked, .narrow")) unwrappedWidths.set(frame, [sum(labelWidths(frame)), frame.scrollWidth]);
  return [frame, frame.parentElement.parentElement.clientWidth, ...unwrappedWidths.get(frame)];
}

// Where the labels would cover the numbers, they share one column, and wrap. Headings wrap in what is left.
function wrap(frame, room, labels, table) {
  const overflows = room > 0 && table > room;
  frame.style.setProperty("--room", `${room}px`);
  frame.classList.toggle("narrow", overflows && room < NARROW_PIXELS);
  if (!frame.classList.toggle("stacked", overflows && labels > room * MOST_WIDTH_HELD)) return;
  for (const body of frame.querySelectorAll("tbody:not([data-wraps])")) {
    body.dataset.wraps = "";
    for (const label of body.querySelectorAll("th")) {
      const holder = label.firstElementChild ?? label;
      holder.replaceChildren(...holder.textContent.split(WORD_ENDS).flatMap((word) => [word, document.createElement("wbr")]));
      // The outer labels are drawn from an attribute, in which a zero-width space does the same.
      if (label.dataset.outer) label.dataset.outer = label.dataset.outer.split(WORD_ENDS).join("\u200b");
    }
  }
  const lengths = [...frame.querySelectorAll("tbody .label")].map((label) => label.textContent.length + (label.dataset.outer?.length ?? 0));
  frame.style.setProperty("--longest", `${lengths.reduce((most, each) => Math.max(most, each), 0) + 2}ch`);
}

// Long headings take two lines. They break nearest their middle: at a space if they have one, and not at a version's hyphen.
function halve(heading) {
  const holder = heading.querySelector(".rebase") ?? heading;
  const text = holder.firstChild?.nodeValue ?? "";
  const breaks = text.includes(" ") ? / (?![/−])/g : text.length > LONGEST_WORD && /[-_/,:=…](?=\w)|\.(?=[a-z])/gi;
  const ends = breaks ? [...text.matchAll(breaks)].map(({ index }) => index + 1) : [];
  const [end] = ends.sort((a, b) => Math.abs(2 * a - text.length) - Math.abs(2 * b - text.length));
  if (!end) return;
  const half = (part) => Object.assign(document.createElement("span"), { className: "half", textContent: part.trim() });
  holder.firstChild.replaceWith(half(text.slice(0, end)), text[end - 1] === " " ? " " : "", half(text.slice(end)));
}

function measure(frame) {
  const body = frame.querySelector("tbody:not(.unloaded)");
  return [frame, labelWidths(frame), frame.querySelector("thead").offsetHeight, body?.offsetHeight / body?.rows.length];
}

function holdLabels(frame, widths, headHeight, rowHeight) {
  if (rowHeight) frame.style.setProperty("--row-height", `${rowHeight}px`);
  widths.forEach((_, index) => frame.style.setProperty(`--left-${index + 1}`, `${sum(widths.slice(0, index))}px`));
  frame.style.setProperty("--labels-width", `${sum(widths)}px`);
  frame.style.scrollPadding = `${headHeight}px 0 0 ${sum(widths)}px`;
}

function shadeEdges(frame) {
  const panel = frame.parentElement;
  panel.style.setProperty("--frame-height", `${frame.clientHeight}px`);
  panel.classList.toggle("more-left", frame.scrollLeft > 0);
  panel.classList.toggle("more-right", frame.scrollLeft + frame.clientWidth < frame.scrollWidth - 1);
  panel.classList.toggle("more-below", frame.scrollTop + frame.clientHeight < frame.scrollHeight - 1);
}

// Each step reads all the frames before it writes to any, so that the page is laid out once for it.
function fit(frames) {
  frames.map(widthsOf).forEach((each) => wrap(...each));
  frames.map(measure).forEach((each) => holdLabels(...each));
  frames.forEach(shadeEdges);
}

// Wrapping resizes what is observed, which an observer may not do until the next frame.
const resizes = new ResizeObserver((entries) => {
  const frames = [...new Set(entries.map(({ target }) => target.closest(".frame")))];
  requestAnimationFrame(() => fit(frames.filter((frame) => frame?.isConnected)));
});

// Small facets line up in columns when they are all as wide as the widest.
function evenWidths(panels) {
  const widest = Math.max(...[...panels.querySelectorAll(".grid")].map((table) => table.offsetWidth));
  if (panels.children.length > 1 && widest < panels.clientWidth / 2) panels.style.setProperty("--common-width", `${widest}px`);
}

export function prepareTables() {
  document.querySelectorAll(".panels:not(:has([data-prepared]))").forEach(evenWidths);
  const frames = [...document.querySelectorAll(".panel .frame:not([data-prepared])")];
  for (const frame of frames) {
    frame.dataset.prepared = "";
    const headings = [...frame.querySelectorAll(".leaf > span")];
    if (headings.some(({ textContent }) => textContent.length > LONGEST_ON_A_LINE)) headings.forEach(halve);
    for (const body of frame.querySelectorAll(".unloaded")) {
      body.rows[0].style.height = `calc(${body.dataset.rows} * var(--row-height, 24px))`;
    }
    frame.addEventListener("scroll", () => shadeEdges(frame), { passive: true });
    resizes.observe(frame);
    resizes.observe(frame.firstElementChild);
  }
  fit(frames);
}

function focusCell(cell) {
  if (!cell) return;
  cell.tabIndex = -1;
  cell.focus({ preventScroll: true });
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function neighbour(cell, [down, across]) {
  const { rows } = cell.closest("table");
  let [row, column] = [cell.parentElement.rowIndex, cell.cellIndex];
  for (let next; (next = rows[(row += down)]?.cells[(column += across)]); ) {
    if (next.dataset.cell) return next;
  }
  return null;
}

// Arrow keys scroll a focused frame. Enter steps into its cells; there they move, and Enter opens one.
document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key === "Enter" && target.matches(".panel .frame")) focusCell(target.querySelector("td[data-cell]"));
  else if (key === "Enter" && target.matches("td[data-cell]")) target.click();
  else if (key in STEPS && target.matches("td[data-cell]")) focusCell(neighbour(target, STEPS[key]));
  else return;
  event.preventDefault();
});

// A finger cannot hover: its first tap on a short label gives the whole name, and the next one acts.
let pointer;
addEventListener("pointerdown", (event) => (pointer = event.pointerType), true);
addEventListener("click", (event) => {
  const label = event.target.closest?.(":is(.grid th, .panel-title)[title]");
  if (label?.matches(".whole") || event.target.closest?.(".sort")) return;
  document.querySelector(".whole")?.classList.remove("whole");
  if (!label || pointer !== "touch") return;
  label.classList.add("whole");
  event.preventDefault();
  event.stopPropagation();
}, true);
