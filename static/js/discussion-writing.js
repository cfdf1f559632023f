// Writing a comment: the preview, the names offered after an @, and sending by keyboard.

import { sessionHeaders } from "./session.js";

const MENTION_SO_FAR = /(?<![\w@/.+-])@([\p{L}\p{N}_.@+-]*)$/u;
const TYPING_PAUSE_MS = 300;
const { path } = document.querySelector(".reading").dataset;
const offers = Object.assign(document.createElement("ul"), { id: "offered-names", role: "listbox", ariaLabel: "People to mention" });
let previewTimer;
let asking = null; // the field that names were last asked for, and the request

const mentionAtCaret = (field) => MENTION_SO_FAR.exec(field.value.slice(0, field.selectionStart));

function destination(form) {
  const { thread, audience } = form.elements;
  return { thread: thread?.value ?? "", audience: audience?.value ?? "" };
}

export function showPreview(form, isShown) {
  form.querySelector("[data-preview]").ariaPressed = String(isShown);
  if (!isShown) form.querySelector(".written").replaceChildren();
}

async function renderPreview(form) {
  const [written, body] = [form.querySelector(".written"), form.elements.body.value];
  if (!body.trim()) return written.replaceChildren("Nothing to preview yet.");
  const response = await fetch(`${path}/threads/preview`, {
    method: "POST",
    headers: sessionHeaders(),
    body: new URLSearchParams({ body, ...destination(form) }),
  }).catch(() => null);
  const text = (await response?.text()) ?? "The server could not be reached.";
  if (!isPreviewing(form) || body !== form.elements.body.value) return;
  if (response?.ok) written.innerHTML = text;
  else written.textContent = text;
}

const isPreviewing = (form) => form.querySelector("[data-preview]").ariaPressed === "true";

function closeOffers() {
  asking?.request.abort();
  asking?.field.removeAttribute("aria-activedescendant");
  asking?.field.removeAttribute("aria-controls");
  asking = null;
  offers.remove();
}

async function offerNames(field) {
  const match = mentionAtCaret(field);
  if (!match) return closeOffers();
  asking?.request.abort();
  asking = { field, request: new AbortController() };
  const { signal } = asking.request;
  const query = new URLSearchParams({ start: match[1], ...destination(field.form) });
  const reply = await fetch(`${path}/threads/people?${query}`, { signal }).then((response) => response.json()).catch(() => null);
  if (signal.aborted) return;
  if (!reply?.names.some((name) => name !== match[1])) return closeOffers();
  offers.replaceChildren(...reply.names.map((name, index) => Object.assign(document.createElement("li"), { id: `offered-${index}`, role: "option", textContent: name })));
  field.after(offers);
  field.setAttribute("aria-controls", offers.id);
  highlight(offers.firstChild);
}

function highlight(option) {
  for (const each of offers.children) each.ariaSelected = String(each === option);
  asking.field.setAttribute("aria-activedescendant", option.id);
}

function accept(option) {
  const { field } = asking;
  const match = mentionAtCaret(field);
  closeOffers();
  if (!match) return;
  field.setRangeText(`@${option.textContent} `, match.index, field.selectionStart, "end");
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function steerOffers(event) {
  const current = offers.querySelector("[aria-selected=true]");
  if (event.key === "ArrowDown") highlight(current.nextSibling ?? offers.firstChild);
  else if (event.key === "ArrowUp") highlight(current.previousSibling ?? offers.lastChild);
  else if (event.key === "Enter" || event.key === "Tab") accept(current);
  else if (event.key === "Escape") closeOffers();
  else return;
  event.preventDefault();
}

document.addEventListener("input", ({ target }) => {
  if (!target.matches(".composer textarea")) return;
  offerNames(target);
  clearTimeout(previewTimer);
  if (isPreviewing(target.form)) previewTimer = setTimeout(renderPreview, TYPING_PAUSE_MS, target.form);
});

document.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    closeOffers();
    event.target.closest(".composer")?.requestSubmit();
  } else if (offers.isConnected) steerOffers(event);
}, true);

document.addEventListener("focusout", ({ target }) => {
  if (target === asking?.field) closeOffers();
});

// Before the click, which would take the focus out of the field.
offers.addEventListener("mousedown", (event) => {
  event.preventDefault();
  if (event.target.matches("li")) accept(event.target);
});

document.addEventListener("click", (event) => {
  const form = event.target.closest("[data-preview]")?.form;
  if (form) {
    showPreview(form, !isPreviewing(form));
    if (isPreviewing(form)) renderPreview(form);
  }
  const fold = event.target.closest(".deed > summary")?.parentElement;
  if (fold && !fold.open) {
    event.preventDefault();
    fold.open = true;
    fold.querySelector("textarea")?.focus();
  }
});
