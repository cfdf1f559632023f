// Finds each thread's subject in the article, marks it, and gives paragraphs and blocks their buttons.

const threads = document.getElementById("threads");

// A place is the dataset of a thread or a panel: onParagraph, or onBlock with perhaps onCell or onEnds.
export const placeKey = ({ onParagraph, onBlock, onCell, onEnds }) => [onParagraph, onBlock, onCell, onEnds].join("|");

export const cellElement = (block, cell) => document.getElementById(`block-${block}`)?.querySelector(`td[data-cell="${cell}"]`);

export function subjectElement({ onParagraph, onBlock, onCell, onEnds }) {
  if (onParagraph) return document.querySelector(`[data-paragraph="${onParagraph}"]`);
  if (onCell) return cellElement(onBlock, onCell);
  if (!onEnds) return onBlock ? document.getElementById(`block-${onBlock}`) : null;
  // The first and last of a row's cells. In a transposed view they are no longer in one row.
  const rows = new Set(onEnds.split(" ").map((cell) => cellElement(onBlock, cell)?.parentElement).filter(Boolean));
  return rows.size === 1 ? [...[...rows][0].querySelectorAll("th[scope=row]")].at(-1) : null;
}

function offerButton(holder, noun, count) {
  let button = holder.querySelector(":scope > .discuss");
  if (!count && !("mayPost" in threads.dataset)) return button?.remove();
  if (!button) {
    button = Object.assign(document.createElement("button"), { type: "button", className: "plain discuss" });
    // In a list item, before the list nested in it.
    holder.insertBefore(button, holder.querySelector(":scope > :is(ul, ol, pre, figure)"));
  }
  // The text is drawn by the style sheet, so that it is not copied along with the paragraph.
  button.dataset.count = count || "";
  button.setAttribute("aria-label", `Discuss this ${noun}${count ? `: ${count} open` : ""}`);
}

export function markSubjects(chosenPlace) {
  for (const element of document.querySelectorAll(".discussed, .chosen")) element.classList.remove("discussed", "chosen");
  const counts = new Map();
  for (const { dataset } of threads.querySelectorAll(".thread:not(.resolved, [data-gone])")) {
    const element = subjectElement(dataset);
    element?.classList.add("discussed");
    counts.set(element, (counts.get(element) ?? 0) + 1);
  }
  if (chosenPlace) subjectElement(chosenPlace)?.classList.add("chosen");
  for (const paragraph of document.querySelectorAll("[data-paragraph]")) offerButton(paragraph, "paragraph", counts.get(paragraph));
  for (const tools of document.querySelectorAll("figure[data-block] .tools")) {
    const figure = tools.closest("figure");
    offerButton(tools, figure.querySelector(".charts") ? "chart" : "table", counts.get(figure));
  }
}

// A thread lights up its subject while it has the pointer or the focus.
for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const thread = target.closest?.(".thread");
    const subject = thread && subjectElement(thread.dataset);
    const lit = document.querySelector(".pointed-at");
    if (lit !== subject) lit?.classList.remove("pointed-at");
    subject?.classList.add("pointed-at");
  });
}
