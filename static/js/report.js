// A report's page: ties the tables and charts to the cell panel and the threads.

import { chartDrawer } from "./charts.js";
import { restoreDrafts } from "./drafts.js";
import { prepareTables } from "./tables.js";

const reading = document.querySelector(".reading");
const panel = document.getElementById("cell");
const isWide = matchMedia("(width >= 64rem)");
const drawNewCharts = chartDrawer(openCell);
let chosen = null;

const revision = () => document.getElementById("article").dataset.revision;
const cellElement = ({ block, cell }) => document.querySelector(`figure[data-block="${block}"] td[data-cell="${cell}"]`);

function openCell(block, cell) {
  chosen = { block, cell: String(cell), revision: revision() };
  const url = `${reading.dataset.path}/tables/${block}/cells/${cell}?revision=${chosen.revision}`;
  htmx.ajax("GET", url, { source: panel, target: panel });
}

function closeCell() {
  const element = chosen && cellElement(chosen);
  chosen = null;
  panel.replaceChildren();
  refresh();
  if (element?.hasAttribute("tabindex")) element.focus({ preventScroll: true });
}

function refresh() {
  prepareTables();
  drawNewCharts();
  restoreDrafts();
  for (const element of document.querySelectorAll(".discussed, .chosen")) element.classList.remove("discussed", "chosen");
  // Cell ids belong to one revision: after a newer one is swapped in, the open panel matches nothing.
  const current = chosen?.revision === revision() ? chosen : null;
  for (const thread of document.querySelectorAll(".thread")) {
    const { block, cell } = thread.dataset;
    thread.classList.toggle("of-cell", Boolean(current) && block === current.block && cell === current.cell);
    if (cell && !thread.matches(".resolved")) cellElement(thread.dataset)?.classList.add("discussed");
  }
  if (current) cellElement(current)?.classList.add("chosen");
  reading.classList.toggle("on-cell", panel.hasChildNodes());
  const { open } = document.getElementById("threads").dataset;
  for (const count of document.querySelectorAll("[data-open-count]")) count.textContent = Number(open) ? `(${open})` : "";
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const named = target.closest("td[data-cell], a[data-cell]");
  if (named) {
    const { block } = named.closest("[data-block]").dataset;
    const element = named.matches("a") && cellElement({ block, cell: named.dataset.cell });
    if (element) {
      event.preventDefault();
      element.scrollIntoView({ block: "center", inline: "center" });
    }
    openCell(block, named.dataset.cell);
  } else if (target.closest("[data-close-cell]")) {
    closeCell();
  } else if (target.closest("[data-toggle-discussion]")) {
    const wasOnCell = Boolean(chosen);
    closeCell();
    if (!isWide.matches) return;
    event.preventDefault();
    reading.classList.toggle("discussing", wasOnCell || !reading.matches(".discussing"));
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && chosen) closeCell();
});

// Threads are placed on the cells of the revision that the page shows.
document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.closest("#discussion") && ctx.sourceElement !== panel) ctx.request.headers["Benchsite-Revision"] = revision();
});

// htmx announces a swap on the element that asked for it, which an outerHTML swap has removed.
new MutationObserver((changes) => {
  if (!changes.some(({ target }) => target.matches(".reading, #discussion, #cell, table.grid"))) return;
  if (changes.some(({ target }) => target === reading)) htmx.trigger("#threads", "revised");
  refresh();
  // Opening the panel narrows the page, which can move the cell out of sight.
  if (changes.some(({ target }) => target === panel)) document.querySelector(".chosen")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}).observe(reading, { childList: true, subtree: true });

reading.classList.toggle("discussing", Number(document.getElementById("threads").dataset.open) > 0 || location.hash === "#discussion");
refresh();
