// Fetches whatever has `data-load`: the blocks, chart panels and rows that a page was sent without, and new views.

import { whenNear } from "./near.js";

const FIRST_RETRY_MS = 1000;
const SLOWEST_RETRY_MS = 15000;
const watched = new WeakSet();
const requests = new WeakMap();
const failed = new Set();
const approaching = whenNear(load);
let pause = FIRST_RETRY_MS;
let timer;

function fill(element, html) {
  approaching.unobserve(element);
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const fresh = document.adoptNode(template.content.firstElementChild);
  if (!element.matches("figure")) return element.replaceWith(fresh);
  // The figure itself stays, since the address or a thread may point at it.
  const announce = (type) => element.dispatchEvent(new CustomEvent(type, { bubbles: true, detail: fresh }));
  announce("figure:filling");
  element.replaceChildren(...fresh.children);
  element.removeAttribute("data-load");
  announce("figure:filled");
}

function explain(element, text) {
  element.querySelector(".unreached")?.remove();
  const notice = Object.assign(document.createElement("p"), { className: "notice warning unreached", role: "status", textContent: text });
  const tools = element.querySelector(":scope > .tools");
  if (tools) tools.after(notice);
  else (element.querySelector("td") ?? element).prepend(notice);
}

function retry() {
  clearTimeout(timer);
  timer = null;
  const waiting = [...failed].filter((element) => element.isConnected);
  failed.clear();
  waiting.forEach(load);
}

function retryLater(element, text) {
  explain(element, text);
  failed.add(element);
  if (timer) return;
  timer = setTimeout(retry, pause);
  pause = Math.min(pause * 2, SLOWEST_RETRY_MS);
}

// Gives up what an element was waiting for.
export function cancel(element) {
  requests.get(element)?.controller.abort();
  requests.delete(element);
  element.removeAttribute("data-load");
  element.querySelector(":scope > .unreached")?.remove();
}

export async function load(element) {
  const url = element.dataset.load;
  if (!url || requests.get(element)?.url === url) return;
  requests.get(element)?.controller.abort();
  const request = { url, controller: new AbortController() };
  requests.set(element, request);
  const response = await fetch(url, { headers: { "HX-Request": "true" }, signal: request.controller.signal }).catch(() => null);
  const text = await response?.text().catch(() => null);
  if (requests.get(element) !== request) return;
  requests.delete(element);
  if (element.dataset.load !== url) return load(element);
  if (typeof text !== "string" || response.status >= 500) return retryLater(element, "The server could not be reached. Trying again…");
  if (response.status === 429) return retryLater(element, text);
  if (response.status === 401) htmx.trigger(document.body, "htmx:response:error", { ctx: { response, text } });
  if (!response.ok) return explain(element, "This could not be loaded. Reload the page: the report, or who may read it, may have changed.");
  pause = FIRST_RETRY_MS;
  fill(element, text);
}

export function watchPlaceholders() {
  for (const placeholder of document.querySelectorAll("[data-load]")) {
    if (!watched.has(placeholder)) approaching.observe(placeholder);
    watched.add(placeholder);
  }
}

// Printing waits for no promise, so these requests block. Blocks come first, as they hold the others.
export function loadEverything() {
  for (const selector of ["figure[data-load]", "[data-load]:not(figure)"]) {
    for (const placeholder of document.querySelectorAll(selector)) {
      const request = new XMLHttpRequest();
      request.open("GET", placeholder.dataset.load, false);
      try {
        request.send();
      } catch {
        return; // what is missing says so on the paper
      }
      if (request.status === 200) fill(placeholder, request.responseText);
    }
  }
}

addEventListener("online", retry);
