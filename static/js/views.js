// The reader's own view of each table: its controls change the address, and the figures and links follow that.

import { address, change, isOfBlock, onAddress, remove } from "./address.js";
import { cancel, load } from "./lazy.js";
import { keepClearOfChoices, selectorsOf, showPicks } from "./selectors.js";
import { prepareTables } from "./tables.js";

const TYPING_PAUSE_MS = 250;
const reading = document.querySelector(".reading");
const article = () => document.getElementById("article");
const shownViews = new WeakMap(); // by figure, the query that it was loaded for
const isLoading = () => document.querySelector("figure[data-load] > figcaption");
const isCarried = (name) => name.includes(".") || name === "zoom";
let typing = null; // the timer of a filter that is not in the address yet
let scrollToAfter; // Back scrolls before the figures have their heights again

export function addressedCell(query = address()) {
  try {
    return JSON.parse(query.get("cell"));
  } catch {
    return null;
  }
}

function viewIn(query, block) {
  const selectors = selectorsOf(block);
  const fields = [...query].filter(([name, value]) => value && (isOfBlock(name, block) || selectors.includes(name)));
  return new URLSearchParams(fields.sort()).toString();
}

// With the address's cell, the server finds that cell in the new view, and writes the rows around it.
export function reload(figure, { now = true } = {}) {
  const { block } = figure.dataset;
  const query = new URLSearchParams(viewIn(address(), block));
  query.set("revision", article().dataset.revision);
  if ("whole" in figure.dataset) query.set("whole", "1");
  if (addressedCell()?.block === block) query.set("cell", address().get("cell"));
  figure.dataset.load = `${reading.dataset.path}/tables/${block}/figure?${query}`;
  if (now) load(figure);
}

function followFigure(figure) {
  const { block } = figure.dataset;
  if (!figure.querySelector("figcaption")) return reload(figure, { now: false });
  const shown = shownViews.get(figure) ?? viewIn(new URLSearchParams(article().dataset.query), block);
  if (shown !== viewIn(address(), block)) return reload(figure);
  cancel(figure);
  if (!typing) figure.querySelector(".view form")?.reset();
}

// A link holds its own block's view, its revision and its cell. The rest comes from the address.
function followLink(link) {
  const block = link.dataset.keeps ?? link.closest("figure").dataset.block;
  const isRest = (name) => isCarried(name) && !(block && isOfBlock(name, block));
  const query = new URLSearchParams(link.search);
  remove(query, isRest);
  link.search = new URLSearchParams([...query, ...[...address()].filter(([name]) => isRest(name))]);
}

export const followLinks = () => document.querySelectorAll("a[data-keeps]").forEach(followLink);

function follow() {
  const distance = (figure) => Math.abs(figure.getBoundingClientRect().top);
  const figures = [...document.querySelectorAll("figure[data-block]")].map((figure) => [distance(figure), figure]);
  for (const [, figure] of figures.sort(([a], [b]) => a - b)) followFigure(figure);
  followLinks();
}

function setView(figure, fields, step) {
  const { block } = figure.dataset;
  const base = `${block}.base`;
  stopTyping();
  change((query) => {
    const cell = addressedCell(query);
    // An open ratio becomes that of the same value against the new baseline.
    if (cell?.block === block && (query.get(base) ?? "") !== (fields.get(base) ?? "")) query.set("cell", JSON.stringify({ ...cell, to: undefined }));
    remove(query, (name) => isOfBlock(name, block));
    for (const [name, value] of fields) if (value && isOfBlock(name, block)) query.set(name, value);
  }, step);
}

function stopTyping() {
  clearTimeout(typing);
  typing = null;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-sets-view]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  event.stopPropagation();
  setView(link.closest("figure"), new URLSearchParams(link.search));
}, true);

document.addEventListener("input", ({ target }) => {
  if (!target.closest(".view form")) return;
  const figure = target.closest("figure");
  const fields = () => new FormData(figure.querySelector(".view form"));
  stopTyping();
  if (target.type === "search") return void (typing = setTimeout(() => setView(figure, fields(), target.name), TYPING_PAUSE_MS));
  const view = fields();
  // These make other columns.
  if (/\.(base|transpose)$/.test(target.name)) remove(view, (name) => /\.(sort|descending)$/.test(name));
  setView(figure, view);
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches(".view form")) return;
  event.preventDefault();
  setView(event.target.closest("figure"), new FormData(event.target), `${event.target.closest("figure").dataset.block}.filter`);
});

// Charts change the address unannounced, and a table may have thousands of links, so these follow when reached.
for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const link = target.closest?.("a[data-keeps], a[data-sets-view]");
    if (link) followLink(link);
  });
}

// The focus and the scrolling outlast a new view, and so does what was typed since it was asked for.
document.addEventListener("figure:filling", ({ target: figure, detail: fresh }) => {
  const focused = figure.contains(document.activeElement) ? document.activeElement : null;
  const label = focused?.getAttribute("aria-label");
  const twin = () => [...figure.querySelectorAll("[name], [aria-label]")].find((each) => (focused.name ? each.name === focused.name : label && each.getAttribute("aria-label") === label));
  const scrolled = figure.querySelector(".frame")?.scrollLeft;
  if (figure.querySelector(".view[open]")) fresh.querySelector(".view").open = true;
  shownViews.set(figure, viewIn(new URL(figure.dataset.load, location).searchParams, figure.dataset.block));
  Object.assign(figure.dataset, { view: fresh.dataset.view, linkedCell: fresh.dataset.linkedCell ?? "" });
  figure.addEventListener("figure:filled", () => {
    prepareTables();
    if (scrollToAfter !== undefined) scrollTo(scrollX, scrollToAfter);
    if (!isLoading()) scrollToAfter = undefined;
    if (focused?.matches(".sort")) figure.querySelector(".frame")?.scrollTo(scrolled, 0);
    const next = focused && (twin() ?? figure.querySelector("summary"));
    if (focused?.type === "search") {
      if (typing) next.value = focused.value;
      next.setSelectionRange(focused.selectionStart, focused.selectionEnd);
    }
    next?.focus({ preventScroll: true });
  }, { once: true });
});

// The server never sees what follows the #.
function explainFragment() {
  const [, kind, name] = /^#(block|section)-(.+)/.exec(location.hash) ?? [];
  const isThere = [...document.querySelectorAll("article [id]")].some(({ id }) => `#${encodeURI(id)}` === location.hash);
  if (!kind || isThere || document.querySelector(".pending")) return;
  const notice = document.querySelector(".lacking");
  const sentence = `There is no ${kind === "block" ? "table or chart" : "section"} “${name.slice(0, 80)}”.`;
  if (!notice.textContent.includes(sentence)) notice.firstElementChild.append(` ${sentence}`);
  notice.hidden = false;
}

function closeNotice() {
  const notice = document.querySelector(".lacking");
  notice.hidden = true;
  notice.firstElementChild.replaceChildren();
}

document.addEventListener("click", ({ target }) => target.matches(".lacking button") && closeNotice());

function linkHeadings() {
  for (const heading of document.querySelectorAll("article [id^=section-]:not(:has(.here))")) {
    const link = Object.assign(document.createElement("a"), { className: "here", href: `#${heading.id}` });
    link.setAttribute("aria-label", `Link to ${heading.textContent}`);
    heading.append(link);
  }
}

function onNewArticle() {
  linkHeadings();
  showPicks();
  keepClearOfChoices();
  follow();
  explainFragment();
}

addEventListener("popstate", stopTyping, true);
onAddress(() => {
  closeNotice();
  follow();
  scrollToAfter = isLoading() ? history.state?.scrollY : undefined;
});
for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => (scrollToAfter = undefined), { passive: true });
addEventListener("hashchange", explainFragment);
new MutationObserver(onNewArticle).observe(reading, { childList: true });
onNewArticle();
