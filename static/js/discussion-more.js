// Loads the threads that the page did not come with: on scrolling, on opening their subject, and by a link.

import { askFor, wasAskedFor } from "./discussion-live.js";
import { cellFinder, marks, positionKey, subjectElement } from "./discussion-marks.js";

const AHEAD = 150; // pixels below the screen
const PAUSE_MS = 100;
const MORE_HERE = 20;
const discussion = document.getElementById("discussion");
const threads = document.getElementById("threads");
let chosen, timer;

const loadedAt = (key) => [...threads.querySelectorAll(".thread")].filter(({ dataset }) => positionKey(dataset) === key).length;

function askOnce(name, count = 0) {
  if (!wasAskedFor(name, count)) askFor(name, count);
}

export async function loadLinkedThread() {
  const id = /^#(thread-\d+)$/.exec(location.hash)?.[1];
  if (!id || document.getElementById(id)) return;
  await askFor(id, 0);
  // `:target` is only worked out on navigating.
  if (document.getElementById(id) && location.hash === `#${id}`) location.replace(location.hash);
}

// Only into empty space, so that nothing which is being read is pushed away.
function fillTheScreen() {
  const more = document.getElementById("more-threads");
  // On a phone the form for a new thread comes after the threads, and must not keep moving away.
  if (!more?.offsetParent || getComputedStyle(more).position !== "absolute") return;
  const cards = [...threads.querySelectorAll(".thread")];
  const bottoms = cards.map((card) => card.getBoundingClientRect()).filter(({ top }) => top < innerHeight).map(({ bottom }) => bottom);
  const free = Math.max(0, ...bottoms);
  const isInSpace = (element) => {
    const top = element?.getBoundingClientRect().top;
    return top >= free && top < innerHeight + AHEAD;
  };
  if (isInSpace(more)) return askOnce(more.dataset.ask, more.dataset.count);
  if (free >= innerHeight) return;

  // The reader has jumped ahead of the threads that are loaded.
  const loaded = new Set(cards.map(({ dataset }) => positionKey(dataset)));
  const findCell = cellFinder();
  const next = [...marks().values()].find(({ key, position }) => !loaded.has(key) && isInSpace(subjectElement(position, findCell)));
  if (next) askOnce(`position-${next.key}`);
}

export function lookForMore() {
  timer ??= setTimeout(() => {
    timer = null;
    fillTheScreen();
  }, PAUSE_MS);
}

document.addEventListener("scroll", lookForMore, { capture: true, passive: true });

threads.addEventListener("chosen", ({ detail: key }) => {
  chosen = key;
  const hasMore = marks().has(key) && marks().get(key).all > loadedAt(key);
  discussion.toggleAttribute("data-has-more-here", hasMore);
  if (hasMore) askOnce(`position-${key}`);
});

threads.addEventListener("click", async (event) => {
  const link = event.target.closest(".more");
  if (!link) return;
  event.preventDefault();
  const holder = link.closest(".thread");
  const before = new Set(threads.querySelectorAll(".thread"));
  if (link.dataset.ask) await askFor(link.dataset.ask, link.dataset.count);
  else await askFor(`position-${chosen}`, loadedAt(chosen) + MORE_HERE);
  // The link has moved on or gone, so the focus goes to where the reading continues.
  const next = holder ?? [...threads.querySelectorAll(".thread")].find((thread) => !before.has(thread));
  if (!holder || !link.isConnected) next?.querySelector("summary").focus({ preventScroll: true });
});
