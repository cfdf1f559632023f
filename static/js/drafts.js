// Comments that are not sent yet. Each is kept with its form's other fields: its subject and its audience.

import { readDraft, resumeDraft, writeDraft } from "./session.js";

const kept = document.getElementById("drafts");
const threads = document.getElementById("threads");
const reading = document.querySelector(".reading");
const shelf = `comments ${kept.dataset.report}`;
const drafts = resumeDraft(shelf) ?? {}; // by the `data-draft` of its form
const filled = new WeakSet();
let guestName = resumeDraft("name") ?? "";
let isArriving = true;

const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const composers = () => [...document.querySelectorAll(".composer")];

function store(name, draft) {
  if (draft) drafts[name] = draft;
  else delete drafts[name];
  // One at a time, so that this brings back none that a sign-out has cleared.
  const stored = { ...readDraft(shelf), [name]: draft };
  writeDraft(shelf, Object.values(stored).some(Boolean) && stored);
}

function keep(form) {
  const { draft: name, title } = form.dataset;
  const { body } = form.elements;
  if (!body.value.trim() || body.value === body.defaultValue) return store(name);
  const { csrfmiddlewaretoken, ...fields } = Object.fromEntries(new FormData(form));
  const action = form.getAttribute("action").slice(reading.dataset.path.length);
  store(name, { title, action, fields, key: drafts[name]?.key ?? randomKey() });
}

function setField(form, name, value) {
  const field = form.elements[name] ?? form.appendChild(Object.assign(document.createElement("input"), { type: "hidden", name }));
  field.value = value;
}

// Never to a wider audience than the draft's, unless its author chose that.
function fill(form, { fields }) {
  const { body, audience, by_default: byDefault, visibility } = form.elements;
  body.value = fields.body;
  visibility.value = fields.visibility;
  if (fields.audience === "members") setField(form, "audience", "members");
  else if (byDefault && fields.audience && !fields.by_default) [audience.value, byDefault.value] = ["readers", ""];
  const fold = form.closest(".deed");
  if (fold) fold.open = fold.closest(".thread").open = true;
}

// It posts as the draft's own form would have, in the revision that it was written on.
function addKeptForm(name, draft) {
  const form = kept.querySelector("template").content.firstElementChild.cloneNode(true);
  Object.assign(form.dataset, { draft: name, title: draft.title });
  for (const attribute of ["action", "hx-post"]) form.setAttribute(attribute, reading.dataset.path + draft.action);
  form.querySelector(".subject").textContent = draft.title;
  for (const [field, value] of Object.entries(draft.fields)) if (!form.elements[field]) setField(form, field, value);
  htmx.process(kept.appendChild(form));
}

// What the author has not chosen follows the report: to members at any time, and otherwise until they type.
function followReport(form) {
  const { audience, by_default: byDefault, visibility } = form.elements;
  const draft = drafts[form.dataset.draft];
  if (byDefault?.value && threads.dataset.audience === "members") audience.value = "members";
  if (!draft) visibility.value = threads.dataset.visibility;
  else if (draft.fields.audience !== audience?.value) keep(form);
}

export function restoreDrafts() {
  const own = new Set(composers().filter((form) => !form.matches(".kept")).map(({ dataset }) => dataset.draft));
  for (const form of kept.querySelectorAll(".kept")) {
    if (own.has(form.dataset.draft) || !(drafts[form.dataset.draft] || form.elements.body.matches(":focus"))) form.remove();
    else own.add(form.dataset.draft);
  }
  for (const [name, draft] of Object.entries(drafts)) if (!own.has(name)) addKeptForm(name, draft);
  for (const form of composers()) {
    if (!filled.has(form) && drafts[form.dataset.draft]) fill(form, drafts[form.dataset.draft]);
    filled.add(form);
    followReport(form);
    if (form.elements.name && !form.elements.name.matches(":focus")) form.elements.name.value = guestName;
  }
  if (isArriving && Object.keys(drafts).length) reading.classList.add("discussing");
  isArriving = false;
}

// The same until the draft has been posted, so that sending it again makes no second comment.
export function keyOfDraft(form) {
  keep(form);
  return drafts[form.dataset.draft]?.key;
}

// Takes out what was posted, and leaves what has been typed since. True if nothing is left.
export function takePosted(form, posted) {
  const name = form.dataset.draft;
  // Another form has the draft if the panel was closed meanwhile.
  form = composers().find(({ dataset }) => dataset.draft === name) ?? form;
  const { body, audience, by_default: byDefault } = form.elements;
  // An edit's text is now the comment's.
  if (name.startsWith("edit")) [body.value, body.defaultValue] = [body.value, posted];
  else if (body.value.startsWith(posted)) body.value = body.value.slice(posted.length).trimStart();
  store(name);
  keep(form);
  if (drafts[name]) return false;
  // A choice of all readers was for that comment alone.
  if (byDefault && audience.value === "readers") {
    byDefault.value = "true";
    if (audience.querySelector("[selected]")) audience.value = "members";
  }
  if (form.matches(".kept")) form.remove();
  return true;
}

function onChange({ target }) {
  const form = target.closest(".composer");
  if (!form) return;
  if (target.name === "name") writeDraft("name", (guestName = target.value));
  if (target.name === "audience") [form.elements.by_default.value, form.elements.visibility.value] = ["", threads.dataset.visibility];
  keep(form);
}

document.addEventListener("input", onChange);

kept.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-discard]")) return;
  store(target.form.dataset.draft);
  target.form.remove();
});
