// A report's page: ties the tables, charts and paragraphs to the panel and the threads.

import { address, note, onAddress } from "./address.js";
import { chartDrawer, markPoint } from "./charts.js";
import { layOutThreads } from "./discussion-layout.js";
import { fetchThreads, followThreads } from "./discussion-live.js";
import { cellElement, markSubjects, positionKey, subjectElement } from "./discussion-marks.js";
import { loadLinkedThread } from "./discussion-more.js";
import "./discussion-writing.js";
import { restoreDrafts } from "./drafts.js";
import { watchPlaceholders } from "./lazy.js";
import { prepareTables } from "./tables.js";
import { addressedCell, followLinks, reload } from "./views.js";

const reading = document.querySelector(".reading");
const panel = document.getElementById("cell");
const threads = document.getElementById("threads");
const isWide = matchMedia("(width >= 64rem)");
const drawNewCharts = chartDrawer(openCell);
let chosen = null; // what the panel is open on: its revision, its position and address if it is a cell, and what to focus after

const revision = () => document.getElementById("article").dataset.revision;
const figureOf = (block) => document.getElementById(`block-${block}`);
const viewOf = (block) => figureOf(block)?.dataset.view ?? "";
const noteCell = () => note((query) => (chosen?.address ? query.set("cell", chosen.address) : query.delete("cell")));

async function openPanel(path, query, choice) {
  const [before, shown] = [chosen, panel.firstElementChild];
  const mine = (chosen = { ...choice, revision: revision(), address: address().get("cell") });
  const url = `${reading.dataset.path}${path}?revision=${chosen.revision}${query && `&${query}`}`;
  await htmx.ajax("GET", url, { source: panel, target: panel });
  if (chosen !== mine) return void (chosen || panel.replaceChildren());
  if (panel.firstElementChild !== shown) mine.address = panel.firstElementChild.dataset.address;
  else if (shown?.matches(".outdated-view") || !before?.isShown) return closePanel();
  else chosen = before; // no answer came, so the outline stays with the panel
  chosen.isShown = true;
  noteCell();
  refresh();
}

function openCell(block, cell) {
  const position = { onBlock: block, onCell: String(cell) };
  return openPanel(`/tables/${block}/cells/${cell}`, viewOf(block), { position, opener: cellElement(block, cell) });
}

// The server has looked for the address's cell in the figure's view.
function followFigure({ dataset: { block, linkedCell } }) {
  if (addressedCell()?.block !== block) return;
  if (!linkedCell) return closePanel();
  panel.firstElementChild?.classList.add("outdated-view");
  openCell(block, linkedCell);
}

function followAddress() {
  const cell = address().get("cell");
  if (cell === (chosen?.address ?? null)) return;
  const figure = figureOf(addressedCell()?.block);
  if (figure?.matches("figure")) reload(figure);
  else closePanel();
}

async function showLinkedCell() {
  const figure = document.querySelector("figure[data-linked-cell]");
  if (!figure?.dataset.linkedCell || chosen || addressedCell()?.block !== figure.dataset.block) return;
  await openCell(figure.dataset.block, figure.dataset.linkedCell);
  (document.querySelector(".chosen") ?? markChosenPoint() ?? figure).scrollIntoView({ block: "center", inline: "center" });
}

async function openSubject(fields, opener) {
  await openPanel("/threads/subject", new URLSearchParams(fields).toString(), { opener });
  refresh();
  focusPanel();
}

const openRow = (block, row, opener) => openSubject({ block, row, view: viewOf(block) }, opener);

function focusPanel() {
  const field = panel.querySelector("textarea");
  const isForReading = threads.querySelector("[data-chosen]") || !field?.offsetParent;
  (isForReading ? panel.querySelector("[data-close-cell]") : field)?.focus({ preventScroll: true });
}

function closePanel() {
  const opener = chosen?.opener;
  chosen = null;
  panel.replaceChildren();
  noteCell();
  refresh();
  if (opener?.matches("button, [tabindex]")) opener.focus({ preventScroll: true });
}

function markChosenPoint() {
  const position = chosen?.revision === revision() ? chosen.position : null;
  return markPoint(position && figureOf(position.onBlock), position?.onCell);
}

function refresh() {
  prepareTables();
  drawNewCharts();
  watchPlaceholders();
  restoreDrafts();
  followLinks();
  // Places belong to one revision: after a newer one is swapped in, the open panel matches nothing.
  const position = chosen?.revision === revision() ? (chosen.position ?? panel.firstElementChild?.dataset) : null;
  for (const thread of threads.querySelectorAll(".thread")) {
    thread.toggleAttribute("data-chosen", Boolean(position) && positionKey(thread.dataset) === positionKey(position));
  }
  reading.classList.toggle("on-cell", panel.hasChildNodes());
  markSubjects(position);
  markChosenPoint();
  const { open } = threads.dataset;
  for (const count of document.querySelectorAll("[data-open-count]")) count.textContent = Number(open) ? `(${open})` : "";
  layOutThreads();
}

function showDiscussion(isShown) {
  reading.classList.toggle("discussing", isShown);
  closePanel();
  const next = isShown ? threads.querySelector("h2") : document.querySelector("[data-toggle-discussion]");
  next?.focus({ preventScroll: true });
}

function showSubject({ dataset }) {
  if (!isWide.matches && !chosen) showDiscussion(false);
  const element = subjectElement(dataset) ?? document.getElementById(`block-${dataset.onBlock}`);
  element?.scrollIntoView({ block: element.matches("figure") ? "start" : "center", inline: "center" });
}

async function showLinked() {
  await loadLinkedThread();
  const thread = /^#thread-\d+$/.test(location.hash) && document.querySelector(location.hash);
  if (!thread && location.hash !== "#discussion") return;
  showDiscussion(true);
  if (!thread) return;
  thread.open = true;
  layOutThreads();
  thread.scrollIntoView({ block: "center" });
  thread.querySelector("summary").focus({ preventScroll: true });
}

function onCell(event, named) {
  const { block } = named.closest("[data-block]").dataset;
  // Enter on the cell that is already open steps into its panel.
  if (!event.isTrusted && named.matches(".chosen:focus")) return focusPanel();
  const element = named.matches("a") && cellElement(block, named.dataset.cell);
  if (element) {
    event.preventDefault();
    element.scrollIntoView({ block: "center", inline: "center" });
  }
  openCell(block, named.dataset.cell);
}

const CLICKS = {
  "td[data-cell], a[data-cell]": onCell,
  "figure[data-block] th[scope=row]"(_, label) {
    const cell = label.parentElement.querySelector("td[data-cell]");
    const isWanted = "mayPost" in threads.dataset || label.parentElement.querySelector("th.discussed");
    // Selecting a label's text, to copy it, ends in a click too.
    if (cell && isWanted && getSelection().isCollapsed) openRow(label.closest("figure").dataset.block, cell.dataset.cell);
  },
  "[data-discuss-row]": () => openRow(chosen.position.onBlock, chosen.position.onCell, chosen.opener),
  "figure .discuss": (_, button) => openSubject({ block: button.closest("figure").dataset.block }, button),
  "[data-paragraph] > .discuss": (_, button) => openSubject({ paragraph: button.parentElement.dataset.paragraph }, button),
  "[data-show-subject]": (_, button) => showSubject(button.closest(".thread")),
  "[data-close-cell]": closePanel,
  "[data-close-discussion]": () => showDiscussion(false),
  "[data-toggle-discussion]"(event) {
    event.preventDefault();
    showDiscussion(Boolean(chosen) || !reading.matches(".discussing"));
  },
};

document.addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(CLICKS)) {
    const element = event.target.closest(selector);
    if (element) return void act(event, element);
  }
});

document.addEventListener("keydown", ({ key, defaultPrevented }) => {
  if (key !== "Escape" || defaultPrevented) return;
  if (chosen) closePanel();
  else if (!isWide.matches && reading.matches(".discussing")) showDiscussion(false);
});

// htmx announces a swap on the element that asked for it, which an outerHTML swap has removed.
new MutationObserver((changes) => {
  if (!changes.some(({ target }) => target.matches(".reading, #cell, figure, .charts, table.grid"))) return;
  if (changes.some(({ target }) => target === reading)) {
    fetchThreads({ evenIfSame: true });
    showLinkedCell();
  }
  refresh();
  // Opening the panel narrows the page, which can move its subject out of sight.
  if (changes.some(({ target }) => target === panel)) document.querySelector(".chosen:not(figure)")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}).observe(reading, { childList: true, subtree: true });

followThreads((isOwnDoing) => {
  if (isOwnDoing && isWide.matches) reading.classList.add("discussing");
  refresh();
});
document.addEventListener("figure:filled", ({ target }) => followFigure(target));
onAddress(followAddress);
addEventListener("load", showLinkedCell);
addEventListener("hashchange", showLinked);
reading.classList.toggle("discussing", isWide.matches && Number(threads.dataset.open) > 0);
refresh();
showLinked();
