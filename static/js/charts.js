// Draws the server's chart descriptions, each as it scrolls into view. A figure's panels share one legend.

import { chosen } from "./chart-choices.js";
import { assignLooks, onThemeChange } from "./chart-colors.js";
import { showControls } from "./chart-controls.js";
import { isOf } from "./chart-marks.js";
import { drawPanel } from "./chart-panel.js";
import { registerPointer } from "./chart-pointer.js";
import { mustLieDown } from "./chart-scales.js";
import { Zoom } from "./chart-zoom.js";
import { whenNear } from "./near.js";

const figures = new Map(); // by their `.charts` element
const approaching = whenNear((panel) => figures.get(panel.parentElement)?.draw(panel));
const resizing = new ResizeObserver((entries) => entries.forEach(({ target }) => figures.get(target)?.resized()));
let only = new Map();
let marked = {};

const instanceIn = (panel) => Chart.getChart(panel.querySelector("canvas"));

function isInSight(panel) {
  const { top, bottom } = panel.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

class Figure {
  descriptions = new Map(); // by their panel
  choices = { hidden: new Set() };

  constructor(element, openCell) {
    Object.assign(this, { element, openCell, block: element.closest("[data-block]").dataset.block });
    this.zoom = new Zoom(this.block, () => this.update());
    resizing.observe(element);
  }

  get marked() {
    return marked.block === this.block ? marked.cell : undefined;
  }

  // Returns whether any panel is new.
  read() {
    const panels = [...this.element.querySelectorAll(".chart:not([data-load])")];
    this.fresh = panels.filter((panel) => !this.descriptions.has(panel));
    if (!this.fresh.length) return false;
    this.descriptions = new Map(panels.map((panel) => [panel, this.descriptions.get(panel) ?? JSON.parse(panel.querySelector("script").textContent)]));
    assignLooks([...this.descriptions.values()].flatMap(({ series }) => series.map(({ color }) => color)));
    return true;
  }

  arrange() {
    const panels = [...this.descriptions.keys()];
    const charts = chosen([...this.descriptions.values()], this.choices, only);
    this.charts = new Map(panels.map((panel, index) => [panel, charts[index]]));
    for (const [panel, chart] of this.charts) panel.hidden = !chart;
    this.element.style.setProperty("--panels", this.element.querySelectorAll(".chart:not([hidden])").length || 1);
    this.zoom.fit(charts);
    showControls(this, charts.filter(Boolean));
    this.width = this.element.clientWidth;
    const width = panels.find((panel) => !panel.hidden)?.clientWidth;
    const horizontal = charts.some((chart) => chart && mustLieDown(chart, width));
    for (const chart of charts.filter(Boolean)) chart.horizontal = horizontal;
  }

  update() {
    this.pointedAt = undefined;
    this.arrange();
    for (const panel of this.charts.keys()) {
      if (isInSight(panel)) this.draw(panel);
      else approaching.observe(panel);
    }
  }

  draw(panel) {
    approaching.unobserve(panel);
    const chart = this.charts.get(panel);
    if (!chart) return;
    const onPoint = ({ cell }) => this.openCell(this.block, cell);
    this.zoom.listen(drawPanel(panel, chart, this, { zoom: this.zoom.endsFor(chart), onPoint }), chart);
  }

  choose(choices) {
    Object.assign(this.choices, choices);
    this.update();
  }

  pointAt(key) {
    if (key === this.pointedAt) return;
    this.pointedAt = key;
    this.repaint();
  }

  repaint() {
    for (const panel of this.charts.keys()) instanceIn(panel)?.draw();
  }

  // Labels are wrapped for one width.
  resized() {
    const isPrinting = document.documentElement.matches(".printing");
    if (this.charts && !isPrinting && this.element.clientWidth !== this.width) requestAnimationFrame(() => this.element.isConnected && this.update());
  }

  forget() {
    resizing.unobserve(this.element);
    for (const panel of this.descriptions.keys()) instanceIn(panel)?.destroy();
    figures.delete(this.element);
  }
}

const loaded = () => [...figures.values()].filter((figure) => figure.charts && figure.element.isConnected);
const updateAll = () => loaded().forEach((figure) => figure.update());

// Keeps only these values of these dimensions, in every chart that places them.
export function narrowCharts(values) {
  only = new Map(Object.entries(values).map(([name, wanted]) => [name.toLowerCase(), wanted]));
  updateAll();
}

// Outlines one cell's point, and returns the panel that has it.
export function markPoint(element, cell) {
  const before = marked;
  marked = element ? { block: element.dataset.block, cell: Number(cell) } : {};
  if (marked.block !== before.block || marked.cell !== before.cell) {
    for (const figure of loaded()) if ([before.block, marked.block].includes(figure.block)) figure.repaint();
  }
  const charts = loaded().find(({ block }) => block === marked.block)?.charts ?? [];
  return [...charts].find(([, chart]) => chart?.series.some(({ points }) => points.some((point) => isOf(point, marked.cell))))?.[0] ?? null;
}

export function chartDrawer(openCell) {
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  registerPointer();
  onThemeChange(updateAll);
  addEventListener("afterprint", () => requestAnimationFrame(updateAll));
  addEventListener("popstate", () => loaded().forEach((figure) => figure.zoom.reread() && figure.update()));
  addEventListener("beforeprint", () => {
    drawNewCharts();
    for (const figure of loaded()) {
      figure.arrange();
      for (const panel of figure.charts.keys()) figure.draw(panel);
    }
  });

  function drawNewCharts() {
    for (const figure of figures.values()) if (!figure.element.isConnected) figure.forget();
    for (const element of document.querySelectorAll(".charts")) if (!figures.has(element)) figures.set(element, new Figure(element, openCell));
    for (const figure of [...figures.values()].filter((each) => each.read())) {
      figure.arrange();
      for (const panel of figure.fresh) approaching.observe(panel);
    }
  }
  return drawNewCharts;
}
