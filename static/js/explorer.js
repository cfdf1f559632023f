// The explorer: a change of a field goes into the address, and the address alone decides what is shown.

import { chartDrawer } from "./charts.js";
import { sessionHeaders } from "./session.js";
import { toast } from "./site.js";
import { prepareTables } from "./tables.js";

const ASK_AGAIN_MS = 150;
const RETRY_MS = 2000;
const FROM_THE_EDITOR = ["report", "draft"];
const explored = document.getElementById("explored");
const status = document.getElementById("status");
const add = document.getElementById("add");
const cellPanel = document.getElementById("cell");
const drawNewCharts = chartDrawer((_, cell) => openCell(cell));
const question = () => document.getElementById("question");
const close = (list) => Object.assign(list, { open: false }).firstElementChild.focus();
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const written = new WeakMap(); // each field as the server wrote it
let asking = null;
let isRenewing = false; // a field that is removed raises the events of being left

function queryOfForm() {
  const query = new URLSearchParams();
  const fields = [...question().elements].filter((field) => field.name && (field.type !== "checkbox" || field.checked));
  for (const { name, value } of fields) if (value) query.append(name, value);
  // Without an entry, the guess would come back.
  for (const { name, dataset } of fields) if ("hasGuess" in dataset && !query.has(name)) query.append(name, "");
  return query;
}

function go(query) {
  for (const [name, value] of new URLSearchParams(location.search)) if (FROM_THE_EDITOR.includes(name)) query.set(name, value);
  const address = `${location.pathname}${query.size ? `?${query}` : ""}`;
  if (address !== location.pathname + location.search) history.pushState(null, "", address);
}

function setStale(why) {
  const answer = document.getElementById("answer");
  status.textContent = why;
  answer?.toggleAttribute("inert", Boolean(why));
  if (add) add.querySelector("button").disabled = Boolean(why) || !add.elements.add;
}

// `isFromForm` says that the fields already show this address. Otherwise they must not be used meanwhile.
async function ask(isFromForm) {
  asking?.abort();
  cellPanel.close();
  const { signal } = (asking = new AbortController());
  setStale("Computing…");
  question()?.toggleAttribute("inert", !isFromForm);
  const query = new URLSearchParams(location.search);
  query.set("wait", 1);
  while (!signal.aborted) {
    const reply = await fetch(`${location.pathname}/answer?${query}`, { headers: sessionHeaders(), signal })
      .then(async (response) => ({ code: response.status, text: await response.text() }))
      .catch(() => ({ code: 503 }));
    if (signal.aborted) return;
    if (reply.code === 200) return show(reply.text, isFromForm);
    if (reply.code >= 400 && reply.code < 500) return setStale(`Not answered. ${reply.text.startsWith("<") ? "" : reply.text}`);
    setStale(reply.code === 204 ? "Computing…" : "The server does not answer. Trying again…");
    await pause(reply.code === 204 ? ASK_AGAIN_MS : RETRY_MS);
  }
}

// Replaces only the fields that differ, or a list that has just been opened in another would close.
function renew(old, fresh) {
  const parts = [...fresh.children].map((part) => {
    const same = part.id && document.getElementById(part.id);
    if (same?.parentElement !== old) return part;
    if (part.matches("#question, .fields")) renew(same, part);
    else if (!part.matches(".field") || written.get(same) !== written.get(part)) return part;
    return same;
  });
  for (const part of [...old.children]) if (!parts.includes(part)) part.remove();
  parts.forEach((part, index) => old.children[index] === part || old.insertBefore(part, old.children[index] ?? null));
}

const remember = (root) => root.querySelectorAll(".field").forEach((field) => written.set(field, field.outerHTML));

// The new form takes over the focus, an open list and what is being typed.
function show(html, isFromForm) {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
  const isFirst = !question();
  const focused = document.activeElement;
  const typed = isFromForm && focused.matches("#question input:not([type])") && { value: focused.value, caret: focused.selectionStart };
  const opened = [...explored.querySelectorAll("details[open][id]")].map((each) => [each.id, each.lastElementChild.scrollTop]);
  remember(content);
  isRenewing = true;
  if (isFromForm) renew(explored, content);
  else explored.replaceChildren(content);
  isRenewing = false;
  for (const [id, top] of opened) {
    const details = document.getElementById(id);
    if (details) Object.assign(details, { open: true }).lastElementChild.scrollTop = top;
  }
  const field = !focused.isConnected && document.getElementById(focused.id);
  field?.focus?.({ preventScroll: true });
  if (field && typed) {
    if (typed.value !== field.value) Object.assign(field, { value: typed.value }).dataset.isTyped = "";
    field.setSelectionRange(typed.caret, typed.caret);
  }
  setStale("");
  // The focus was in the old answer, or on its way there.
  if (!isFirst && document.activeElement === document.body && !explored.querySelector(".ticks[open]")) document.getElementById("answer").focus({ preventScroll: true });
  prepareTables();
  drawNewCharts();
}

async function openCell(cell) {
  const [of, asked] = ["add", "question"].map((name) => explored.querySelector(`#answer [name=${name}]`).value);
  const response = await fetch(`${location.pathname}/cells/${cell}?${new URLSearchParams({ of, question: asked })}`, { headers: sessionHeaders() }).catch(() => null);
  if (!response?.ok) return toast((await response?.text()) ?? "The server could not be reached.");
  cellPanel.innerHTML = await response.text();
  cellPanel.showModal();
}

function changed() {
  if (isRenewing) return;
  go(queryOfForm());
  ask(true);
}

function tickOnly(tick) {
  const list = tick.closest(".ticks");
  for (const box of list.querySelectorAll("[type=checkbox]")) box.checked = tick.contains(box);
  close(list);
  changed();
}

explored.addEventListener("change", ({ target }) => target.closest("#question") && changed());
explored.addEventListener("submit", (event) => event.preventDefault());
// Text that was put back by a script raises no `change`.
explored.addEventListener("focusout", ({ target }) => "isTyped" in target.dataset && changed());
addEventListener("popstate", () => ask(false));

document.addEventListener("click", (event) => {
  for (const list of document.querySelectorAll(".ticks[open]")) if (!list.contains(event.target)) list.open = false;
  if (event.target.matches("[data-close-cell]")) cellPanel.close();
  if (event.target.matches("[data-only]")) tickOnly(event.target.parentElement);
  const cell = event.target.closest("#answer td[data-cell]");
  if (cell) openCell(cell.dataset.cell);
  const link = event.target.closest("a[data-asks]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(new URLSearchParams(link.search));
  ask(false);
});

document.addEventListener("keydown", ({ key, target }) => {
  const list = target.closest(".ticks[open]");
  if (key === "Escape" && list) close(list);
  if (key === "Enter" && "isTyped" in target.dataset) changed();
});

document.addEventListener("focusin", ({ target }) => {
  for (const list of document.querySelectorAll(".ticks[open]")) if (!list.contains(target)) list.open = false;
});

function showTitleField() {
  const { report, title } = add.elements;
  if (title) title.disabled = title.parentElement.hidden = Boolean(report.value);
}

add?.addEventListener("change", showTitleField);
if (add) addEventListener("pageshow", showTitleField);
ask(false);
