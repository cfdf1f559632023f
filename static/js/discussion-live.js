// Keeps the threads current: after the reader's own actions, and by asking the server now and then.

import { holdsDraft, morph } from "./discussion-morph.js";
import { showPreview } from "./discussion-writing.js";
import { forgetDraft } from "./drafts.js";

const POLL_MS = 5000;
const SLOWEST_POLL_MS = 60000;
const MOST_ASKED = 40; // they go in a header
const threads = document.getElementById("threads");
const { path } = document.querySelector(".reading").dataset;
let onChange, timer;
let pause = POLL_MS;
let newest = 0; // an answer that another has overtaken is dropped

// What the reader has asked for beyond the first threads: see reports/comments/portion.py.
const asked = new Map([...new URLSearchParams(location.search)].filter(([name]) => /^(threads$|thread-|place-)/.test(name)));

function pageHeaders() {
  const inUse = [...threads.querySelectorAll(".thread")].filter((thread) => thread.matches(":focus-within") || holdsDraft(thread));
  // One more than it shows, so that a new comment pushes none out of sight.
  const kept = inUse.map((thread) => [thread.id, Math.max(thread.querySelectorAll(".comment").length + 1, asked.get(thread.id) ?? 0)]);
  const leading = ["threads", Math.max(threads.dataset.leading, asked.get("threads") ?? 0)];
  return {
    // Threads are placed on the cells and paragraphs of the revision that the page shows.
    "Benchsite-Revision": document.getElementById("article").dataset.revision,
    "Benchsite-Shown": new URLSearchParams([...asked, ...kept, leading]).toString(),
  };
}

function remember(name, count) {
  asked.delete(name);
  asked.set(name, count);
  if (asked.size > MOST_ASKED) asked.delete(asked.keys().next().value);
}

export function askFor(name, count) {
  remember(name, count);
  return fetchThreads({ evenIfSame: true });
}

export const wasAskedFor = (name, count = 0) => asked.get(name) >= Number(count);

function show(html, isOwnDoing) {
  morph(threads, new DOMParser().parseFromString(html, "text/html").getElementById("threads"));
  htmx.process(threads);
  onChange(isOwnDoing);
}

export async function fetchThreads({ evenIfSame = false } = {}) {
  clearTimeout(timer);
  if (evenIfSame) threads.dataset.version = "";
  if ((document.hidden && !evenIfSame) || "lost" in threads.dataset) return;
  const turn = ++newest;
  try {
    const response = await fetch(`${path}/threads?version=${threads.dataset.version}`, { headers: { "HX-Request": "true", ...pageHeaders() } });
    const html = await response.text();
    if ([401, 403, 404].includes(response.status)) threads.dataset.lost = "";
    if (response.status === 200 && turn === newest) show(html, false);
    pause = response.ok ? POLL_MS : pause * 2;
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    pause *= 2; // the network is down
  }
  pollLater();
}

function pollLater() {
  clearTimeout(timer);
  timer = setTimeout(fetchThreads, Math.min(pause, SLOWEST_POLL_MS));
}

function clear(form) {
  const field = form.elements.body;
  forgetDraft(field);
  // An edit's text is now the comment's; any other form starts again empty.
  if (field.defaultValue) field.defaultValue = field.value;
  else field.value = "";
  showPreview(form, false);
}

function afterAction(form, html) {
  newest++;
  if (form.matches(".composer")) clear(form);
  const fold = form.closest(".deed");
  if (fold) fold.open = false;
  show(html, true);
  const thread = document.getElementById(`thread-${threads.dataset.touched}`);
  if (thread && !asked.has(thread.id)) remember(thread.id, 0);
  if (form.matches(".resolve") && thread) thread.open = !thread.matches(".resolved");
  if (form.matches(".starts")) thread?.scrollIntoView({ block: "nearest" });
  else if (!form.closest("header")) {
    const stops = [fold?.querySelector("summary"), thread?.querySelector("summary"), threads.querySelector("h2"), document.querySelector("[data-close-cell]")];
    stops.find((stop) => stop?.offsetParent)?.focus({ preventScroll: true });
  }
}

const isAction = ({ sourceElement }) => sourceElement.matches("#discussion form, form.composer");

export function followThreads(changed) {
  onChange = changed;
  document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
    if (isAction(ctx)) Object.assign(ctx.request.headers, pageHeaders());
  });
  document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
    if (isAction(ctx) && ctx.response.status === 200) afterAction(ctx.sourceElement, ctx.text);
  });
  document.addEventListener("visibilitychange", () => fetchThreads());
  pollLater();
}
