// What the page's address holds: the reader's own view of each table, a cell, a section.

import { prepareTables } from "./tables.js";

const TYPING_PAUSE_MS = 250;
const requests = new Map();
let timer;

function remember(block, view) {
  const address = new URL(location);
  for (const name of [...address.searchParams.keys()]) {
    if (name.slice(0, name.lastIndexOf(".")) === block) address.searchParams.delete(name);
  }
  for (const [name, value] of view) address.searchParams.set(name, value);
  history.replaceState(null, "", address);
}

async function show(figure, fields) {
  const { block } = figure.dataset;
  const view = new URLSearchParams([...fields].filter(([, value]) => value));
  const { revision } = document.getElementById("article").dataset;
  const { path } = document.querySelector(".reading").dataset;
  const whole = "whole" in figure.dataset ? "&whole=1" : "";
  requests.get(block)?.abort();
  requests.set(block, new AbortController());
  let response, html;
  try {
    response = await fetch(`${path}/tables/${block}/figure?revision=${revision}${whole}&${view}`, {
      headers: { "HX-Request": "true" },
      signal: requests.get(block).signal,
    });
    html = await response.text();
  } catch (error) {
    return htmx.trigger(document.body, "htmx:error", { error });
  }
  if (!response.ok) return htmx.trigger(document.body, "htmx:response:error", { ctx: { response, text: html } });
  swap(document.getElementById(figure.id), html);
  remember(block, view);
}

// The figure itself stays, and so does the field being typed in, with what was typed since.
function swap(figure, html) {
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("figure");
  const focused = figure.contains(document.activeElement) ? document.activeElement : null;
  const label = focused?.getAttribute("aria-label");
  const twin = () => [...figure.querySelectorAll("[name], [aria-label]")].find((each) => (focused.name ? each.name === focused.name : label && each.getAttribute("aria-label") === label));
  const scrolled = figure.querySelector(".frame")?.scrollLeft;
  if (focused?.closest(".view")) fresh.querySelector(".view").open = true;
  figure.dataset.view = fresh.dataset.view;
  figure.replaceChildren(...fresh.children);
  htmx.process(figure);
  prepareTables();
  if (focused?.matches(".sort")) figure.querySelector(".frame")?.scrollTo(scrolled, 0);
  const next = focused && (twin() ?? figure.querySelector("summary"));
  if (focused?.type === "search") {
    next.value = focused.value;
    next.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
  next?.focus({ preventScroll: true });
}

const submit = (form) => show(form.closest("figure"), new FormData(form));

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-sets-view]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  event.stopPropagation();
  show(link.closest("figure"), new URLSearchParams(link.search));
}, true);

document.addEventListener("input", ({ target }) => {
  if (!target.closest(".view form")) return;
  const { id } = target.closest("figure");
  clearTimeout(timer);
  timer = setTimeout(() => submit(document.getElementById(id).querySelector(".view form")), target.type === "search" ? TYPING_PAUSE_MS : 0);
});

document.addEventListener("submit", (event) => {
  if (!event.target.matches(".view form")) return;
  event.preventDefault();
  submit(event.target);
});

// A link to a cell: the server has found it, and written the rows around it.
addEventListener("load", () => {
  const { linkedBlock, linkedCell } = document.getElementById("article").dataset;
  const cell = linkedCell && document.querySelector(`figure[data-block="${linkedBlock}"] td[data-cell="${linkedCell}"]`);
  if (!cell) return;
  cell.scrollIntoView({ block: "center", inline: "center" });
  cell.click();
});

function linkHeadings() {
  for (const heading of document.querySelectorAll("article [id^=section-]:not(:has(.here))")) {
    const link = Object.assign(document.createElement("a"), { className: "here", href: `#${heading.id}` });
    link.setAttribute("aria-label", `Link to ${heading.textContent}`);
    heading.append(link);
  }
}

linkHeadings();
new MutationObserver(linkHeadings).observe(document.querySelector(".reading"), { childList: true });
