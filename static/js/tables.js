// Holds label columns in place, shades the edges that hide more, and moves among cells by keyboard.

const ROW_PIXELS = 24;
const MOST_WIDTH_HELD = 0.62;
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

function holdLabels(frame) {
  const labels = [...frame.querySelectorAll("thead tr:last-child .label")];
  const widths = labels.map((label) => label.getBoundingClientRect().width);
  // On a narrow screen the outer labels scroll away, so that they cannot cover the numbers.
  let left = 0;
  let held = widths.reduce((sum, width) => sum + width, 0);
  for (const width of widths.slice(0, -1)) {
    if (held <= frame.clientWidth * MOST_WIDTH_HELD) break;
    held -= width;
    left -= width;
  }
  widths.forEach((width, index) => {
    frame.style.setProperty(`--left-${index + 1}`, `${left}px`);
    left += width;
  });
  frame.style.setProperty("--labels-width", `${held}px`);
  frame.style.scrollPadding = `${frame.querySelector("thead").offsetHeight}px 0 0 ${held}px`;
}

function shadeEdges(frame) {
  const panel = frame.parentElement;
  panel.style.setProperty("--frame-height", `${frame.clientHeight}px`);
  panel.classList.toggle("more-left", frame.scrollLeft > 0);
  panel.classList.toggle("more-right", frame.scrollLeft + frame.clientWidth < frame.scrollWidth - 1);
  panel.classList.toggle("more-below", frame.scrollTop + frame.clientHeight < frame.scrollHeight - 1);
}

const resizes = new ResizeObserver((entries) => {
  for (const frame of new Set(entries.map(({ target }) => target.closest(".frame")))) {
    if (!frame?.isConnected) continue;
    holdLabels(frame);
    shadeEdges(frame);
  }
});

// Small facets line up in columns when they are all as wide as the widest.
function evenWidths(panels) {
  const widest = Math.max(...[...panels.querySelectorAll(".grid")].map((table) => table.offsetWidth));
  if (panels.children.length > 1 && widest < panels.clientWidth / 2) panels.style.setProperty("--common-width", `${widest}px`);
}

export function prepareTables() {
  document.querySelectorAll(".panels:not(:has([data-prepared]))").forEach(evenWidths);
  for (const frame of document.querySelectorAll(".panel .frame:not([data-prepared])")) {
    frame.dataset.prepared = "";
    for (const body of frame.querySelectorAll(".unloaded")) {
      body.rows[0].style.height = `${body.dataset.rows * ROW_PIXELS}px`;
    }
    frame.addEventListener("scroll", () => shadeEdges(frame), { passive: true });
    resizes.observe(frame);
    resizes.observe(frame.firstElementChild);
  }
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
