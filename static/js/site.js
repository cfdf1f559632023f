// What every page needs: the CSRF token on htmx requests, errors in a toast, dialogs and copy buttons.

const TOAST_MS = 8000;
let toastTimer;

function toast(text) {
  const element = document.getElementById("toast");
  // An open modal dialog covers everything outside itself.
  (document.querySelector("dialog[open]") ?? document.body).append(element);
  element.textContent = text;
  element.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hideToast, TOAST_MS);
}

function hideToast() {
  const element = document.getElementById("toast");
  element.hidden = true;
  document.body.append(element);
}

document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  ctx.request.headers["X-CSRFToken"] = document.querySelector("meta[name=csrf-token]").content;
  if (ctx.request.method !== "GET") hideToast();
});

document.addEventListener("htmx:response:error", ({ detail: { ctx } }) => {
  const isText = ctx.response.headers.get("Content-Type")?.startsWith("text/plain");
  toast(isText ? ctx.text : `The server answered ${ctx.response.status}. Reload the page and try again.`);
});

document.addEventListener("htmx:error", ({ detail: { error } }) => {
  if (error?.name !== "AbortError") toast("The server could not be reached. Nothing you typed is lost.");
});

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
