// Fetches the blocks and chart panels that a long page was sent without.

import { whenNear } from "./near.js";

const watched = new WeakSet();
const loading = new WeakSet();
const approaching = whenNear(load);

function fill(placeholder, html) {
  const fresh = new DOMParser().parseFromString(html, "text/html").body.firstElementChild;
  if (!placeholder.matches("figure")) return placeholder.replaceWith(fresh);
  // The figure itself stays, since the address or a thread may point at it.
  placeholder.replaceChildren(...fresh.children);
  placeholder.removeAttribute("data-load");
  htmx.process(placeholder);
}

// After a failure the placeholder stays, and is tried again when it next comes near.
async function load(placeholder) {
  if (loading.has(placeholder) || !placeholder.dataset.load) return;
  loading.add(placeholder);
  try {
    const response = await fetch(placeholder.dataset.load, { headers: { "HX-Request": "true" } });
    const text = await response.text();
    if (!response.ok) return htmx.trigger(document.body, "htmx:response:error", { ctx: { response, text } });
    approaching.unobserve(placeholder);
    if (placeholder.dataset.load) fill(placeholder, text);
  } catch (error) {
    htmx.trigger(document.body, "htmx:error", { error });
  } finally {
    loading.delete(placeholder);
  }
}

export function watchPlaceholders() {
  for (const placeholder of document.querySelectorAll("[data-load]")) {
    if (!watched.has(placeholder)) approaching.observe(placeholder);
    watched.add(placeholder);
  }
}

// Printing waits for no promise, so these requests block. Blocks come first, as they hold the others.
export function loadEverything() {
  for (const selector of ["figure[data-load]", ".chart[data-load]", "tbody.unloaded"]) {
    for (const placeholder of document.querySelectorAll(selector)) {
      const request = new XMLHttpRequest();
      request.open("GET", placeholder.dataset.load ?? placeholder.getAttribute("hx-get"), false);
      try {
        request.send();
      } catch {
        return; // what is missing says so on the paper
      }
      if (request.status !== 200) continue;
      if (placeholder.dataset.load) fill(placeholder, request.responseText);
      else placeholder.outerHTML = request.responseText;
    }
  }
}
