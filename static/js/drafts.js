// Half-written comments outlive the swaps that replace their forms.

const drafts = new Map();

document.addEventListener("input", ({ target }) => {
  if (target.dataset.draft) drafts.set(target.dataset.draft, target.value);
});

document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const sent = ctx.sourceElement.matches(".composer") && ctx.sourceElement.querySelector("textarea");
  if (!sent || ctx.response.status >= 400) return;
  drafts.delete(sent.dataset.draft);
  sent.value = "";
});

document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) target.closest(".composer")?.requestSubmit();
});

export function restoreDrafts() {
  for (const field of document.querySelectorAll("[data-draft]")) {
    const text = drafts.get(field.dataset.draft);
    if (!text || field.value) continue;
    field.value = text;
    if (field.matches("textarea")) field.closest(".reply")?.setAttribute("open", "");
  }
}
