// A refusal is shown on the form that caused it, with what was typed.
// htmx leaves its form in place. Any other form names its page, to which the server sends it back with an error.

import { stored } from "./session.js";

const SENT = "sent form";
const page = () => location.pathname + location.search;
const isTyped = (field) => field.name && field.matches("select, textarea, input:not([type=hidden], [type=password], [type=file])");
const isTicked = (field) => field.type === "checkbox" || field.type === "radio";
const firstValue = (field) => (field.options ? (field.querySelector("[selected]") ?? field.options[0])?.value : field.defaultValue);
const isChanged = (field) => (isTicked(field) ? field.checked !== field.defaultChecked : field.value !== firstValue(field));

// What tells a form from the others that share its address, such as each member's.
function marks(form) {
  const fields = [...form.elements].filter(({ name }) => name && !["csrfmiddlewaretoken", "form_page"].includes(name));
  return JSON.stringify(fields.map((field) => [field.name, field.type === "hidden" && field.value]));
}

// Returns false where a notice could not stay: the discussion is redrawn live, and the editor has its own.
export function showRefusal(form, text) {
  if (!form.isConnected || form.closest("#discussion, [data-draft]")) return false;
  const notice = Object.assign(document.createElement("p"), { className: "notice error refusal", role: "alert", textContent: text });
  for (let around = form; (around = around.parentElement?.closest("details")); ) around.open = true;
  form.append(notice);
  notice.scrollIntoView({ block: "center" });
  return true;
}

addEventListener("submit", ({ target }) => target.querySelector(".refusal")?.remove(), true);

addEventListener("submit", ({ target: form, defaultPrevented }) => {
  if (defaultPrevented || !form.matches("[method=post]")) return;
  if (!form.elements.form_page) form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "form_page" }));
  form.elements.form_page.value = page();
  const typed = [...form.elements].filter((field) => isTyped(field) && isChanged(field)).map(({ name, value, checked }) => ({ name, value, checked }));
  stored(() => sessionStorage.setItem(SENT, JSON.stringify({ action: form.getAttribute("action"), marks: marks(form), typed })));
});

function putBack(sent, error) {
  const alike = [...document.querySelectorAll("form[method=post]")].filter((form) => form.getAttribute("action") === sent.action);
  const form = alike.length === 1 ? alike[0] : alike.find((each) => marks(each) === sent.marks);
  if (!form || !showRefusal(form, error.textContent)) return;
  error.remove();
  for (const { name, value, checked } of sent.typed) {
    const field = [...form.elements].find((each) => each.name === name && isTyped(each) && (!isTicked(each) || each.value === value));
    if (field) Object.assign(field, isTicked(field) ? { checked } : { value }).focus({ preventScroll: true });
  }
}

const sent = stored(() => JSON.parse(sessionStorage.getItem(SENT)));
const error = document.querySelector(".messages .error");
stored(() => sessionStorage.removeItem(SENT));
if (sent && error) putBack(sent, error);
