// Text that is not saved yet: kept through a reload, and not lost by typing while it is being saved.

import { caret, insertParagraph, replaceText, source } from "./editor-text.js";
import { readDraft, resumeDraft, sessionHeaders, writeDraft } from "./session.js";
import { toast } from "./site.js";
import { allowSubmit } from "./submitting.js";

const BASE = ["base", "base_id"]; // the revision that the text started from, by which conflicts are found
const form = document.getElementById("draft");
const restored = document.getElementById("restored");
let savedText = source.defaultValue;
let sentText = null;
let isExploring = false; // the page is being left for the explorer, which leads back to the draft
let savedAt = null; // the report's address, from a save until the page has left for it

const shelf = () => `editor ${form.dataset.draft}`;
const isSame = (one, other) => one?.trim() === other.trim();

function keep() {
  const names = ["source", "slug", ...BASE].filter((name) => form.elements[name]);
  const fields = Object.fromEntries(names.map((name) => [name, form.elements[name].value]));
  writeDraft(shelf(), source.value !== savedText && { fields, sentText });
}

function restore() {
  const draft = resumeDraft(shelf());
  if (!draft || draft.fields.source === savedText) return writeDraft(shelf(), null);
  // A save whose answer never came may have made the revision that this page starts from.
  const isOwnSave = isSame(draft.sentText, savedText);
  for (const [name, value] of Object.entries(draft.fields)) {
    if (form.elements[name] && !(isOwnSave && BASE.includes(name))) form.elements[name].value = value;
  }
  replaceText(draft.fields.source);
  restored.hidden = false;
}

// Stays in the editor, which now starts from the revision just saved.
async function carryOn() {
  const address = `${savedAt}/edit`;
  savedAt = null;
  try {
    const response = await fetch(address, { headers: sessionHeaders() });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById("draft");
    if (!fresh) return;
    // Otherwise someone has saved since, which the older base will bring to light.
    if (isSame(fresh.elements.source.value, savedText)) adopt(fresh, address);
    const notice = Object.assign(document.createElement("p"), { className: "notice success", textContent: "Saved, except for what you have typed since." });
    document.getElementById("outcome").replaceChildren(notice, ...page.querySelectorAll(".messages .notice"));
  } finally {
    allowSubmit(form);
  }
}

function adopt(fresh, address) {
  writeDraft(shelf(), null);
  form.dataset.draft = fresh.dataset.draft;
  form.setAttribute("hx-post", address);
  history.replaceState(null, "", address);
  form.querySelector("header").replaceWith(fresh.querySelector("header"));
  const files = fresh.ownerDocument.getElementById("attached");
  if (!document.getElementById("attached")) form.after(files);
  htmx.process(form);
  keep();
}

form.addEventListener("input", () => {
  keep();
  if (!savedAt) return;
  htmx.trigger("#problems", "htmx:abort"); // or stopping would look like a failed preview
  window.stop(); // the report's page is on its way
  carryOn();
});

form.addEventListener("htmx:config:request", ({ target }) => {
  if (target !== form) return;
  sentText = source.value;
  keep();
});

form.addEventListener("htmx:after:request", (event) => {
  const { ctx } = event.detail;
  if (event.target !== form || sentText === null) return;
  const hasTyped = source.value !== sentText;
  if (ctx.hx.redirect) {
    [savedText, savedAt, restored.hidden] = [sentText, ctx.hx.redirect, true];
    keep();
    if (!hasTyped) return;
    event.preventDefault();
    carryOn();
  } else if (hasTyped && ctx.request.submitter?.name === "combine") {
    event.preventDefault();
    toast("You typed meanwhile, so their changes were not added. Press the button again.");
  }
});

// The answer may bring a newer base.
form.addEventListener("htmx:after:swap", ({ target }) => target === form && keep());

restored.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-discard]")) return;
  savedText = source.value;
  keep();
  location.reload();
});

form.addEventListener("click", ({ target }) => {
  if (!target.matches("#explore a")) return;
  writeDraft(`caret ${shelf()}`, { at: caret() });
  isExploring = Boolean(readDraft(shelf()));
});

// Inserts the block that the explorer has sent, once, and under an id that is free.
function addBlock(block) {
  const address = new URL(location);
  address.searchParams.delete("add");
  history.replaceState(null, "", address);
  const [, fence, stem, keys] = block.match(/^(.*)\nid: '?([\w.-]+)'?\n([^]*)/);
  const taken = new Set([...source.value.matchAll(/\bid:[ \t'"]*([\w.-]+)/g)].map(([, id]) => id));
  let id = stem;
  for (let number = 2; taken.has(id); number++) id = `${stem}-${number}`;
  if (!source.value.includes(keys)) insertParagraph(`${fence}\nid: ${id === "null" ? "'null'" : id}\n${keys}`, readDraft(`caret ${shelf()}`)?.at);
  writeDraft(`caret ${shelf()}`, null);
}

addEventListener("pageshow", () => ([savedAt, isExploring] = [null, false]));
addEventListener("beforeunload", (event) => {
  if (source.value !== savedText && !isExploring) event.preventDefault();
  isExploring = false;
});

restore();
if (document.getElementById("added")) addBlock(JSON.parse(document.getElementById("added").textContent));
