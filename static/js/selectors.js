// The selectors above a report, on the page and in the HTML file. Their ticks follow the address.

import { address, change, isSelector, onAddress, remove } from "./address.js";

const menus = () => [...document.querySelectorAll(".selector")];
const boxes = (menu) => [...menu.querySelectorAll("input")];
const ticked = (menu) => boxes(menu).filter((box) => box.checked);

export const picks = () => Object.fromEntries(menus().map((menu) => [menu.dataset.name, ticked(menu).map((box) => box.value)]).filter(([, values]) => values.length));

export const selectorsOf = (block) => menus().filter((menu) => menu.dataset.blocks.split(" ").includes(block)).map((menu) => `only.${menu.dataset.name}`);

export function showPicks() {
  const query = address();
  for (const menu of menus()) {
    for (const box of boxes(menu)) box.checked = query.getAll(box.name).includes(box.value);
    menu.querySelector("summary b").textContent = ticked(menu).map((box) => box.parentElement.textContent.trim()).join(", ") || "all";
  }
  const picked = menus().filter((menu) => ticked(menu).length);
  for (const figure of document.querySelectorAll("figure[data-block]")) {
    const own = selectorsOf(figure.dataset.block);
    figure.dataset.unnarrowed = picked.map((menu) => menu.dataset.name).filter((name) => !own.includes(`only.${name}`)).join(" or ");
  }
}

// They stay at the top of the screen, so whatever is scrolled to must stop below them.
const resizes = new ResizeObserver(([{ target }]) => target.parentElement?.style.setProperty("--choices-height", `${target.offsetHeight}px`));

export function keepClearOfChoices() {
  resizes.disconnect();
  resizes.observe(document.querySelector(".choices"));
}

function pick() {
  change((query) => {
    const names = menus().map((menu) => `only.${menu.dataset.name}`);
    // A block's own page lists only its selectors. On a report's, any other has gone.
    remove(query, (name) => names.includes(name) || (isSelector(name) && !document.querySelector("[data-whole]")));
    for (const box of menus().flatMap(ticked)) query.append(box.name, box.value);
  });
}

document.addEventListener("change", ({ target }) => target.closest(".selector") && pick());

document.addEventListener("click", ({ target }) => {
  const menu = target.closest(".selector");
  for (const other of menus()) if (other !== menu) other.open = false;
  if (!menu || !target.matches("button")) return;
  for (const box of boxes(menu)) box.checked = false;
  pick();
});

document.addEventListener("keydown", (event) => {
  const menu = event.key === "Escape" && document.querySelector(".selector[open]");
  if (!menu) return;
  event.preventDefault();
  menu.open = false;
  menu.querySelector("summary").focus();
}, true);

onAddress(showPicks);
showPicks();
