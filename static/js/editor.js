// The editor's page: acts on what the server's fragments bring.

import { chartDrawer } from "./charts.js";
import "./editor-draft.js";
import { goToLine, insertParagraph, markLines, replaceText, source } from "./editor-text.js";
import { showTitle } from "./editor-title.js";
import { prepareTables } from "./tables.js";

const ASK_AGAIN_MS = 250;
const draft = document.getElementById("draft");
const drawNewCharts = chartDrawer(() => {});
let asking;
let hasTyped = false; // since the preview was asked for

function insert(markdown) {
  document.querySelector("dialog[open]")?.close();
  insertParagraph(markdown);
}

function take(selector, use) {
  const carrier = document.querySelector(selector);
  carrier?.remove();
  if (carrier) use(JSON.parse(carrier.textContent));
}

function afterSwap() {
  take("[data-new-text]", replaceText);
  take("[data-title]", (title) => hasTyped || showTitle(title));
  clearTimeout(asking);
  if (document.querySelector("[data-computing]")) asking = setTimeout(() => htmx.trigger("#problems", "refresh"), ASK_AGAIN_MS);
  markLines([...document.querySelectorAll("#problems [data-line]")].map(({ dataset }) => Number(dataset.line)));
  prepareTables();
  drawNewCharts();
}

const swaps = new MutationObserver(afterSwap);
for (const id of ["outcome", "problems", "previewed"]) swaps.observe(document.getElementById(id), { childList: true });

source.addEventListener("input", () => (hasTyped = true));
document.getElementById("problems").addEventListener("htmx:config:request", () => (hasTyped = false));

// The preview may show a file that has just come or gone.
document.addEventListener("close", ({ target }) => target.id === "attached" && htmx.trigger("#problems", "refresh"), true);

document.addEventListener("click", ({ target }) => {
  const { line, inserts, insertsDiff } = target.closest("button")?.dataset ?? {};
  if (line) goToLine(Number(line));
  if (inserts) insert(inserts);
  if (insertsDiff === undefined) return;
  const names = ["diff-old", "diff-new"].map((id) => document.getElementById(id).value).join(" ");
  const fence = names.includes("`") ? "~~~" : "```";
  insert(`${fence}diff ${names}\n${fence}`);
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  draft.requestSubmit();
});
