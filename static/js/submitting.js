// No form is sent again while it is on its way, or by the second click of a double click.

const LEAVING_MS = 10000; // nothing tells a page that its reader has stopped it from leaving
const onItsWay = new Map();

export function allowSubmit(form) {
  clearTimeout(onItsWay.get(form));
  onItsWay.delete(form);
}

const holdWhileLeaving = (form) => onItsWay.set(form, setTimeout(allowSubmit, LEAVING_MS, form));

function stop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("submit", (event) => onItsWay.has(event.target) && stop(event), true);

// A quick answer may have put a new form under the pointer by then.
addEventListener("click", (event) => {
  const button = event.detail > 1 && event.target.closest("button");
  if (button && (button.matches("[hx-post]") || (button.form && button.type === "submit"))) stop(event);
}, true);

addEventListener("submit", ({ target, defaultPrevented }) => {
  if (!defaultPrevented && target.matches("[method=post]")) holdWhileLeaving(target);
});

document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.sourceEvent.type === "submit" && ctx.request.method !== "GET") onItsWay.set((ctx.heldForm = ctx.sourceElement), null);
});

document.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.heldForm) (ctx.hx?.redirect ? holdWhileLeaving : allowSubmit)(ctx.heldForm);
});

addEventListener("pageshow", ({ persisted }) => persisted && [...onItsWay.keys()].forEach(allowSubmit));
