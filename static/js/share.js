// The Share dialog: a choice takes effect only by a button that says what it will do, and to whom.

const dialog = document.getElementById("share");

function describeChoice(form) {
  const radio = form.querySelector("[name=visibility]:checked");
  const [option] = form.elements.revision.selectedOptions;
  const audience = radio.dataset.audience ?? (radio.defaultChecked && form.dataset.audience);
  const isChanged = !radio.defaultChecked || (audience && !option.defaultSelected);
  form.querySelector("#unapplied").hidden = !isChanged;
  form.elements.apply.disabled = !isChanged; // or Enter would press it unseen
  form.elements.apply.textContent = audience ? `Publish ${option.dataset.name} to ${audience}` : "Make it private";
  // All outsiders get one revision, so a new person or link has a choice only while there are none.
  if (form.dataset.audience) return;
  for (const each of dialog.querySelectorAll("[data-chosen]")) {
    if (each.matches("a")) each.search = option.value === "follow" ? "" : `revision=${option.value}`;
    else if (each.matches("input")) each.value = option.value;
    else each.textContent = option.dataset.name;
  }
}

function refresh() {
  const form = document.getElementById("readers");
  if (!form) return;
  describeChoice(form);
  const [commenters] = document.getElementById("commenters").selectedOptions;
  document.getElementById("apply-commenters").hidden = commenters.defaultSelected;
}

if (dialog) {
  dialog.addEventListener("change", refresh);
  dialog.addEventListener("reset", () => setTimeout(refresh));
  new MutationObserver(() => {
    refresh();
    dialog.querySelector(".secret, [role=alert]")?.scrollIntoView({ block: "nearest" });
  }).observe(dialog, { childList: true });
  // It is fetched anew at each opening, and must not show the last one's state meanwhile.
  dialog.addEventListener("close", () => dialog.querySelector(":scope > div")?.remove());
  for (const failure of ["htmx:error", "htmx:response:error"]) {
    dialog.addEventListener(failure, ({ target }) => target.matches("[autocomplete=off]") && target.reset());
  }
}
