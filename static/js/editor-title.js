// The field for the title, which writes into the text and follows it. A new report's name follows the title.

import { replaceText, source } from "./editor-text.js";

const FRONT_MATTER = /^---[ \t]*\n([^]*?)^(?:---|\.\.\.)[ \t]*$/my;
const TITLE = /^["']?title["']?[ \t]*:.*\n(?:\n*[ \t]+\S.*\n)*/m;
const HEADING = /^(\s*#)(?:[ \t].*)?$/my;
const form = document.getElementById("draft");
const field = () => form.elements.title; // a save may replace the header
const atStart = (pattern, text) => ((pattern.lastIndex = 0), pattern.exec(text));
const nameOf = (title) => (title.toLowerCase().match(/[a-z0-9]+(?:\.[0-9]+)*/g) ?? []).join("-").slice(0, 80);
let named = field().value; // the title that the name was last made from

function withTitle(text, title) {
  const [whole = "", front = ""] = atStart(FRONT_MATTER, text) ?? [];
  const body = text.slice(whole.length);
  const isPlain = /^\p{L}[\p{L}\p{N} .,()%+/-]*$/u.test(title) && !/^(null|true|false|yes|no|on|off)$/i.test(title);
  const line = `title: ${isPlain ? title : JSON.stringify(title)}\n`;
  if (TITLE.test(front)) return whole.replace(TITLE, () => line) + body;
  if (atStart(HEADING, body)) {
    const escaped = title.replace(/\{\{.+?\}\}|[\\`*_[\]<~&#]/g, (found) => (found.length > 1 ? found : `\\${found}`));
    HEADING.lastIndex = 0;
    return whole + body.replace(HEADING, (_, mark) => `${mark} ${escaped}`);
  }
  return whole ? whole.replace("\n", () => `\n${line}`) + body : `---\n${line}---\n\n${text}`;
}

function followWithName() {
  const { slug } = form.elements;
  if (slug && ["", nameOf(named)].includes(slug.value)) slug.value = nameOf(field().value);
  named = field().value;
}

// `title` is what the server has read in the text.
export function showTitle(title) {
  if (document.activeElement === field() || field().value === title) return;
  field().value = title;
  followWithName();
}

form.addEventListener("input", ({ target }) => {
  if (target !== field()) return;
  followWithName();
  replaceText(withTitle(source.value, target.value.trim()));
});

// Enter would save, and on a shared report publish.
form.addEventListener("keydown", (event) => {
  if (event.target !== field() || event.key !== "Enter") return;
  event.preventDefault();
  source.focus();
});

if (!new URLSearchParams(location.search).has("copy")) followWithName();
