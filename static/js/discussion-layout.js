// On a wide screen, stands each thread level with its subject, or as near below it as there is room.

import { subjectElement } from "./discussion-marks.js";
import { lookForMore } from "./discussion-more.js";

const GAP = 10;
const LEAST_IN_FRAME = 60;
const discussion = document.getElementById("discussion");
const isAtTop = new WeakMap(); // decided once for each thread, so that none hops about as others grow
let watched = new Set();
let isPlanned = false;

const resizes = new ResizeObserver(() => {
  if (isPlanned) return;
  isPlanned = true;
  requestAnimationFrame(() => {
    isPlanned = false;
    layOutThreads();
  });
});

function watch(elements) {
  for (const element of watched) if (!elements.has(element)) resizes.unobserve(element);
  for (const element of elements) if (!watched.has(element)) resizes.observe(element);
  watched = elements;
}

function subjectTop({ dataset }) {
  const element = subjectElement(dataset) ?? document.getElementById(`block-${dataset.onBlock}`);
  if (!element) return null;
  const { top } = element.getBoundingClientRect();
  const frame = element.closest(".frame");
  return frame ? Math.min(top + frame.scrollTop, frame.getBoundingClientRect().bottom - LEAST_IN_FRAME) : top;
}

export function layOutThreads() {
  lookForMore();
  const threads = [...discussion.querySelectorAll(".thread, #more-threads")];
  const head = discussion.querySelector(".on-report");
  watch(new Set([...threads, head, document.querySelector("#article > article")]));
  if (!threads.length || !head.offsetParent || getComputedStyle(threads[0]).position !== "absolute") {
    discussion.style.minHeight = "";
    return;
  }

  const origin = discussion.getBoundingClientRect().top;
  const cards = threads.map((thread) => ({ thread, height: thread.offsetHeight, wanted: subjectTop(thread) }));
  // The link to more follows the thread before it, wherever that goes.
  const more = cards.findIndex(({ thread }) => thread.id === "more-threads");
  if (more > 0) cards[more - 1].next = cards.splice(more, 1)[0];
  const anchored = cards.filter(({ wanted }) => wanted !== null).sort((one, other) => one.wanted - other.wanted);
  let free = head.getBoundingClientRect().bottom + GAP;
  const place = ({ thread, height, wanted, next }) => {
    const top = Math.max(free, wanted ?? free);
    thread.style.top = `${top - origin}px`;
    free = top + height + GAP;
    if (next) place(next);
  };

  // Threads without a subject on the page go first where there is room, and else last.
  const last = [];
  for (const card of cards.filter(({ wanted }) => wanted === null)) {
    if (!isAtTop.has(card.thread)) isAtTop.set(card.thread, free + card.height <= (anchored[0]?.wanted ?? Infinity));
    if (isAtTop.get(card.thread)) place(card);
    else last.push(card);
  }
  [...anchored, ...last].forEach(place);
  discussion.style.minHeight = `${free - origin + GAP}px`;
}
