// Brings the threads up to date in place, so that focus, selections, open folds and typed text all stay.

const READERS_OWN = /^(open|style|data-chosen|data-htmx.*)$/;
const TEXT = ".said, p, summary, h2, span, a, button"; // every other element holds only elements

const keyOf = (element) => element.getAttribute("id") ?? element.tagName;
export const holdsDraft = (element) => [...element.querySelectorAll("textarea")].some((field) => field.value !== field.defaultValue);

export function morph(element, fresh) {
  if (element.matches(".composer")) return morphComposer(element, fresh);
  copyAttributes(element, fresh);
  if (!element.matches(TEXT)) morphChildren(element, fresh);
  else if (element.innerHTML !== fresh.innerHTML) element.replaceChildren(...fresh.childNodes);
}

function morphComposer(form, fresh) {
  const [field, text] = [form.elements.body, fresh.elements.body.defaultValue];
  // The comment has become one for members, or the report is no longer shared.
  const audience = fresh.querySelector("[name=audience]");
  if (audience?.value === "members" && form.elements.by_default?.value) form.elements.audience.value = "members";
  if (field.defaultValue === text) return;
  if (!holdsDraft(form)) field.value = text;
  field.defaultValue = text;
}

function copyAttributes(element, fresh) {
  for (const name of new Set([...element.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Approve is for the text that first came, not one that may have arrived just before the click.
    if (name === "value" && element.matches("[name=version]")) continue;
    if (READERS_OWN.test(name) || value === element.getAttribute(name)) continue;
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}

function morphChildren(parent, fresh) {
  const unused = new Map();
  for (const child of parent.children) {
    if (!unused.has(keyOf(child))) unused.set(keyOf(child), []);
    unused.get(keyOf(child)).push(child);
  }
  const wanted = [...fresh.children].map((child) => {
    const existing = unused.get(keyOf(child))?.shift();
    if (existing) morph(existing, child);
    return existing ?? child;
  });
  for (const left of [...unused.values()].flat()) {
    if (holdsDraft(left)) left.dataset.gone = "";
    else left.remove();
  }
  // Moving an element takes its focus away, so only what is new or out of order is moved.
  let next = null;
  for (const child of wanted.reverse()) {
    const isInOrder = !next || child.compareDocumentPosition(next) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (child.parentNode !== parent || !isInOrder) parent.insertBefore(child, next);
    next = child;
  }
}
