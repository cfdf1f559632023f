// The script of an exported HTML file: the site's tables and charts, with no server behind them.

import { onAddress } from "./address.js";
import { chartDrawer, markPoint, narrowCharts } from "./charts.js";
import { narrowTables } from "./exported-selectors.js";
import "./print.js";
import { keepClearOfChoices, picks } from "./selectors.js";
import { prepareTables } from "./tables.js";

const cellElement = ({ block, cell }) => document.querySelector(`figure[data-block="${block}"] td[data-cell="${cell}"]`);

function showCell(block, cell) {
  const element = cellElement({ block, cell });
  markPoint(document.getElementById(`block-${block}`), cell);
  if (!element || element.closest("[hidden]")) return false;
  document.querySelector(".chosen")?.classList.remove("chosen");
  element.closest("details")?.setAttribute("open", "");
  element.classList.add("chosen");
  element.scrollIntoView({ block: "nearest", inline: "center" });
  return true;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-cell]");
  if (link && showCell(link.dataset.block, link.dataset.cell)) event.preventDefault();
});

for (const link of document.querySelectorAll(".thread a[data-cell]")) cellElement(link.dataset)?.classList.add("discussed");
prepareTables();
if (window.Chart) {
  document.documentElement.classList.add("live");
  chartDrawer(showCell)();
}

function narrow() {
  narrowTables(picks());
  narrowCharts(picks());
}

keepClearOfChoices();
onAddress(narrow);
if (Object.keys(picks()).length) narrow();
