// Keeps the threads current: after the reader's own actions, and by asking the server now and then.

import { holdsDraft, morph } from "./discussion-morph.js";
import { showPreview } from "./discussion-writing.js";
import { keyOfDraft, takePosted } from "./drafts.js";
import { sessionHeaders } from "./session.js";
import { toast } from "./site.js";

const POLL_MS = 5000;
const SLOWEST_POLL_MS = 60000;
const MOST_ASKED = 40; // they go in a header
const threads = document.getElementById("threads");
const { path } = document.querySelector(".reading").dataset;
let onChange, timer;
let pause = POLL_MS;
let newest = 0; // an answer that another has overtaken is dropped

// What the reader has asked for beyond the first threads: see reports/comments/thread_page.py.
const asked = new Map([...new URLSearchParams(location.search)].filter(([name]) => /^(threads$|thread-|position-)/.test(name)));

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
    const response = await fetch(`${path}/threads?version=${threads.dataset.version}`, { headers: { ...sessionHeaders(), ...pageHeaders() } });
    const html = await response.text();
    threads.toggleAttribute("data-signed-out", response.status === 401);
    if ([403, 404].includes(response.status)) threads.dataset.lost = "";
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

function afterAction({ sourceElement: form, text: html, posted }) {
  newest++;
  const isDone = !form.matches(".composer") || takePosted(form, posted);
  if (!isDone) return show(html, true);
  if (form.matches(".composer")) showPreview(form, false);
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

// The editor has been told that the text changed, so their next click is for the one now shown.
async function showChangedText({ elements: { version } }) {
  await fetchThreads({ evenIfSame: true });
  version.value = version.dataset.newest;
}

async function explainMissingSubject() {
  await fetchThreads({ evenIfSame: true });
  if (document.getElementById("threads-superseded")) toast("Another revision has been published. Reload the page to see it; what you are writing is kept.");
}

function afterAnswer(ctx) {
  const { sourceElement: source, response: { status } } = ctx;
  if (status === 200 && ctx.isAction) afterAction(ctx);
  if (status === 409 && source.elements?.version) showChangedText(source);
  if (status === 404 && source.matches("#cell")) explainMissingSubject();
}

export function followThreads(changed) {
  onChange = changed;
  document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
    const form = ctx.sourceElement;
    // Noted now, because the form may have left the page when the answer comes.
    ctx.isAction = form.matches("#discussion form");
    if (ctx.isAction) Object.assign(ctx.request.headers, pageHeaders());
    if (!form.matches(".composer")) return;
    ctx.posted = form.elements.body.value;
    ctx.request.headers["Idempotency-Key"] = keyOfDraft(form) ?? "";
  });
  document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => afterAnswer(ctx));
  document.addEventListener("visibilitychange", () => fetchThreads());
  pollLater();
}
