// Finds each thread's subject in the article, marks it, and gives paragraphs and blocks their buttons.

const threads = document.getElementById("threads");

// A position is the dataset of a thread or a panel: onParagraph, or onBlock with perhaps onCell or onEnds.
export const positionKey = ({ onParagraph, onBlock, onCell, onEnds }) => [onParagraph, onBlock, onCell, onEnds].join("|");

export function positionOf(key) {
  const [onParagraph, onBlock, onCell, onEnds] = key.split("|");
  return { onParagraph, onBlock, onCell, onEnds };
}

// Every position that has threads, down the page, whether or not they have been loaded.
let read = {};
export function marks() {
  const text = threads.dataset.marks;
  if (read.text !== text) {
    const parsed = [...text.matchAll(/([^;=]+)=(\d+)\/(\d+)/g)];
    read = { text, marks: new Map(parsed.map(([, key, open, all]) => [key, { key, position: positionOf(key), open: Number(open), all: Number(all) }])) };
  }
  return read.marks;
}

export const cellElement = (block, cell) => document.getElementById(`block-${block}`)?.querySelector(`td[data-cell="${cell}"]`);

// For many cells at once: a search for each would go through a wide table again and again.
export function cellFinder() {
  const blocks = new Map();
  return (block, cell) => {
    if (!blocks.has(block)) {
      const cells = document.getElementById(`block-${block}`)?.querySelectorAll("td[data-cell]") ?? [];
      blocks.set(block, new Map(Array.from(cells, (each) => [each.getAttribute("data-cell"), each])));
    }
    return blocks.get(block).get(cell);
  };
}

export function subjectElement({ onParagraph, onBlock, onCell, onEnds }, findCell = cellElement) {
  if (onParagraph) return document.querySelector(`[data-paragraph="${onParagraph}"]`);
  if (onCell) return findCell(onBlock, onCell);
  if (!onEnds) return onBlock ? document.getElementById(`block-${onBlock}`) : null;
  // The first and last of a row's cells. In a transposed view they are no longer in one row.
  const rows = new Set(onEnds.split(" ").map((cell) => findCell(onBlock, cell)?.parentElement).filter(Boolean));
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

export function markSubjects(chosenPosition) {
  for (const element of document.querySelectorAll(".discussed, .chosen")) element.classList.remove("discussed", "chosen");
  const counts = new Map();
  const findCell = cellFinder();
  for (const { position, open } of marks().values()) {
    const element = open ? subjectElement(position, findCell) : null;
    element?.classList.add("discussed");
    counts.set(element, (counts.get(element) ?? 0) + open);
  }
  threads.dispatchEvent(new CustomEvent("chosen", { detail: chosenPosition ? positionKey(chosenPosition) : null }));
  if (chosenPosition) subjectElement(chosenPosition)?.classList.add("chosen");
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
