// Half-written comments outlive the panel that held them, and a guest's name is typed once.

const drafts = new Map();

document.addEventListener("input", ({ target }) => {
  if (target.dataset.draft) drafts.set(target.dataset.draft, target.value);
});

export function forgetDraft(field) {
  drafts.delete(field.dataset.draft);
}

export function restoreDrafts() {
  for (const field of document.querySelectorAll("[data-draft]")) {
    if (!field.value && drafts.has(field.dataset.draft)) field.value = drafts.get(field.dataset.draft);
  }
}
