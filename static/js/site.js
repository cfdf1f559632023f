// What every page needs: the session's headers on htmx requests, errors on their form or in a toast, dialogs and copy buttons.

import { showRefusal } from "./refusals.js";
import { csrfToken, forgetAllDrafts, sessionHeaders } from "./session.js";
import "./submitting.js";

const TOAST_MS = 8000;
let toastTimer;

export function toast(text) {
  const element = document.getElementById("toast");
  // An open modal dialog covers everything outside itself.
  (document.querySelector("dialog[open]") ?? document.body).append(element);
  element.textContent = text;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hideToast, TOAST_MS);
}

// It stays up. The link opens another tab, so that this one keeps whatever is in its forms.
function offerSignIn(text) {
  toast(`${text} `);
  clearTimeout(toastTimer);
  const element = document.getElementById("toast");
  element.append(Object.assign(document.createElement("a"), { href: element.dataset.signIn, target: "_blank", textContent: "Sign in, in a new tab" }));
}

function hideToast() {
  const element = document.getElementById("toast");
  element.hidden = true;
  document.body.append(element);
}

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  const { headers, body, method } = ctx.request;
  Object.assign(headers, sessionHeaders());
  if (method === "GET") return;
  hideToast();
  // Django would take the form's own token, which may be stale. It still tells this form from the next.
  if (body.has("csrfmiddlewaretoken")) headers["Idempotency-Key"] ??= body.get("csrfmiddlewaretoken");
  body.delete("csrfmiddlewaretoken");
});

document.addEventListener("submit", ({ target }) => {
  if (!target.matches("[data-signs-out]")) return;
  target.elements.csrfmiddlewaretoken.value = csrfToken();
  forgetAllDrafts();
});

document.addEventListener("htmx:response:error", ({ detail: { ctx } }) => {
  const isText = ctx.response.headers.get("Content-Type")?.startsWith("text/plain");
  if (ctx.response.status === 401) return offerSignIn(ctx.text);
  const text = isText ? ctx.text : `The server answered ${ctx.response.status}. Try again in a moment.`;
  if (ctx.sourceEvent.type !== "submit" || !showRefusal(ctx.sourceElement, text)) toast(text);
});

// An answer from before this keystroke would put the older text back.
document.addEventListener("input", ({ target }) => {
  const redrawn = target.closest("div[hx-swap=innerMorph]");
  if (redrawn) htmx.trigger(redrawn, "htmx:abort");
});

document.addEventListener("htmx:error", ({ detail: { error } }) => {
  if (error?.name !== "AbortError") toast("The server could not be reached. Nothing you typed is lost.");
});

// Signing in leads back to the whole address, by which a new report's draft is found.
for (const link of document.querySelectorAll("a[href*='?next=']")) {
  if (new URL(link).searchParams.get("next") === decodeURI(location.pathname)) link.search = new URLSearchParams({ next: location.pathname + location.search });
}

document.addEventListener("click", async ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();

  const button = target.closest("[data-copy]");
  if (button) {
    const field = button.previousElementSibling;
    field.select();
    // The clipboard is only there over HTTPS and on localhost; elsewhere the text is at least selected.
    await navigator.clipboard?.writeText(field.value).then(() => (button.textContent = "Copied"), () => {});
  }
});
