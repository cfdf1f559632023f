// The editor's text: its line numbers, going to a line, and inserting at the caret.

export const source = document.getElementById("source");
const lines = document.getElementById("lines");
let hasCaret = false;

function numberLines() {
  const texts = source.value.split("\n");
  const rows = [...lines.children];
  texts.forEach((text, index) => {
    const row = rows[index] ?? lines.appendChild(document.createElement("div"));
    if (row.textContent !== text) row.textContent = text;
  });
  for (const row of rows.slice(texts.length)) row.remove();
  source.scrollTop = 0; // it scrolls itself in the moment before it grows
}

export function markLines(numbers) {
  [...lines.children].forEach((row, index) => row.classList.toggle("wrong", numbers.includes(index + 1)));
}

export function goToLine(number) {
  const texts = source.value.split("\n");
  const index = Math.min(number, texts.length) - 1;
  const start = texts.slice(0, index).reduce((sum, text) => sum + text.length + 1, 0);
  source.focus({ preventScroll: true });
  source.setSelectionRange(start, start + texts[index].length);
  lines.children[index].scrollIntoView({ block: "center" });
}

export function replaceText(text) {
  source.value = text;
  source.dispatchEvent(new Event("input", { bubbles: true }));
}

// The end of the caret's line; or of the front matter or fence that it is in, which an insertion would break.
function indexAfter(caret) {
  let closing = null;
  let end = -1;
  for (const text of source.value.split("\n")) {
    const fence = text.match(/^ {0,3}(`{3,}(?!.*`)|~{3,})/)?.[1];
    if (closing) closing = closing.test(text) ? null : closing;
    else if (end < 0 && text.trimEnd() === "---") closing = /^(---|\.\.\.)\s*$/;
    else if (fence) closing = new RegExp(`^ {0,3}${fence}+\\s*$`);
    end += text.length + 1;
    if (end >= caret && !closing) break;
  }
  return end;
}

export const caret = () => (hasCaret ? source.selectionEnd : source.value.length);

export function insertParagraph(markdown, at = caret()) {
  const index = indexAfter(at);
  const before = source.value.slice(0, index).slice(-2).match(/\n*$/)[0].length;
  const text = "\n".repeat(2 - before) + markdown + (source.value.startsWith("\n\n", index) ? "" : "\n");
  source.focus({ preventScroll: true });
  source.setSelectionRange(index, index);
  // Deprecated, but the only way to insert that Undo can take back.
  if (!document.execCommand("insertText", false, text)) replaceText(source.value.slice(0, index) + text + source.value.slice(index));
  lines.children[source.value.slice(0, index + text.length).split("\n").length - 1].scrollIntoView({ block: "nearest" });
}

source.addEventListener("input", numberLines);
source.addEventListener("focus", () => (hasCaret = true));
numberLines();
