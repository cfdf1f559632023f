// Before printing: fetches what is not yet loaded, and fits wide tables to the paper.

import { loadEverything } from "./lazy.js";

const PAPER_PIXELS = 690; // A4 less the margins in print.css, which is narrower than Letter
const SMALLEST_ZOOM = 0.8;

// Runs of columns that each fit beside the labels.
function columnRuns(widths, labels) {
  const room = PAPER_PIXELS / SMALLEST_ZOOM - widths.slice(0, labels).reduce((sum, width) => sum + width, 0);
  const runs = [];
  let used = Infinity;
  for (let column = labels; column < widths.length; column++) {
    if (used + widths[column] > room) {
      runs.push({ from: column });
      used = 0;
    }
    used += widths[column];
    runs.at(-1).to = column + 1;
  }
  return runs;
}

function part(table, labels, { from, to }) {
  const copy = table.cloneNode(false);
  copy.classList.add("part");
  for (const row of table.rows) {
    const section = row.parentElement === table.tHead ? copy.createTHead() : (copy.tBodies[0] ?? copy.createTBody());
    const line = section.appendChild(row.cloneNode(false));
    let column = 0;
    for (const cell of row.cells) {
      const span = column < labels ? 1 : Math.min(column + cell.colSpan, to) - Math.max(column, from);
      if (span > 0) line.appendChild(cell.cloneNode(true)).colSpan = span;
      column += cell.colSpan;
    }
  }
  return copy;
}

function fit(table) {
  table.classList.add("fitted");
  const headings = [...table.tHead.rows[table.tHead.rows.length - 1].cells];
  const labels = headings.filter((cell) => cell.matches(".label")).length || 1;
  const runs = columnRuns(headings.map((cell) => cell.getBoundingClientRect().width), labels);
  const parts = runs.length > 1 ? runs.map((run) => part(table, labels, run)) : [table];
  if (runs.length > 1) {
    table.after(...parts);
    table.classList.add("split");
  }
  const zoom = Math.min(1, PAPER_PIXELS / Math.max(...parts.map((each) => each.offsetWidth)));
  for (const each of parts) each.style.zoom = zoom;
}

function restore() {
  document.documentElement.classList.remove("printing");
  for (const copy of document.querySelectorAll("table.part")) copy.remove();
  for (const table of document.querySelectorAll(".fitted")) {
    table.classList.remove("fitted", "split");
    table.style.zoom = "";
  }
}

function prepare() {
  restore();
  document.documentElement.classList.add("printing");
  loadEverything();
  document.querySelectorAll("article .frame > table").forEach(fit);
}

// In the capturing phase, so that the charts are then redrawn for white paper.
addEventListener("beforeprint", prepare, { capture: true });
addEventListener("afterprint", restore);
