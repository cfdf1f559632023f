// Draws the server's chart descriptions with Chart.js, each as it scrolls into view.

import { addControls } from "./chart-controls.js";
import { errorBars, marks, referenceLine } from "./chart-marks.js";
import { whenNear } from "./near.js";

// No plain blue or orange: in the tables those mean better and worse.
const PALETTE = ["#1f9e89", "#8a5fd0", "#c9a018", "#d6568a", "#6c7f93", "#79ab3c", "#a3683c", "#38b0d4", "#c9403f", "#4456b8"];
const SHAPES = ["circle", "rect", "triangle", "rectRot"];
const MOST_MARKED_POINTS = 60;
const BAR_PIXELS = 11;
const LABEL_PIXELS = 6.6;
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const colorIndexes = new Map(); // a config's index in the palette, for the whole report
const descriptions = new WeakMap();

function theme() {
  const ink = getComputedStyle(document.body).color;
  const isDark = darkScheme.matches && !document.documentElement.matches(".printing");
  return { ink, quiet: isDark ? "#9aa5b1" : "#59636e", grid: isDark ? "#272d35" : "#edf0f3" };
}

// Chart.js cuts a label that is too long, and takes a list as several lines.
function wrapped(label, width) {
  const lines = [""];
  for (const word of label.match(/[^\s_\-./,]*[\s_\-./,]*/g).flatMap((word) => word.match(new RegExp(`.{1,${width}}`, "gu")) ?? [])) {
    if (lines.at(-1).length + word.length > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 }).format;
const signedNumber = new Intl.NumberFormat("en", { maximumSignificantDigits: 6, signDisplay: "exceptZero" }).format;

function tickText(value, display) {
  if (display === "percent") return `${signedNumber(Number(((value - 1) * 100).toFixed(6)))}%`;
  return display === "share" ? `${number(value * 100)}%` : number(value);
}

function dataset({ name, color, points }, chart) {
  const index = colorIndexes.get(color);
  const hue = PALETTE[index % PALETTE.length];
  const hasFront = chart.series.some((series) => series.points.some((point) => point.pareto));
  const isFaint = (point) => point.failed || point.verdict === "inconclusive" || (hasFront && !point.pareto);
  const radius = chart.type === "line" && points.length > MOST_MARKED_POINTS ? 0 : 3;
  return {
    label: name,
    data: points.map((point) => (chart.horizontal ? { x: point.y, y: point.x, point } : { x: point.x, y: point.y, point })),
    borderColor: hue,
    // Given a function for any option, Chart.js works out all the options of each point.
    backgroundColor: points.some(isFaint) ? ({ raw }) => (raw && isFaint(raw.point) ? `${hue}44` : hue) : hue,
    borderWidth: chart.type === "line" ? (radius ? 2 : 1.2) : 0,
    pointRadius: hasFront ? ({ raw }) => (raw?.point.pareto ? 4.5 : radius) : radius,
    pointStyle: SHAPES[index % SHAPES.length],
    base: chart.type === "bar" && !chart.y.zero ? (chart.y.reference ?? undefined) : undefined,
    maxBarThickness: 44,
  };
}

function scales(chart, labels, colors) {
  const title = (text) => ({ display: Boolean(text), text, color: colors.quiet });
  const ends = chart.series.flatMap(({ points }) => points.flatMap(({ y, low, high }) => [y, low ?? y, high ?? y]));
  if (chart.y.reference) ends.push(chart.y.reference);
  const measure = {
    type: chart.y.log ? "logarithmic" : "linear",
    beginAtZero: chart.y.zero && !chart.y.log,
    suggestedMin: ends.reduce((a, b) => Math.min(a, b), Infinity),
    suggestedMax: ends.reduce((a, b) => Math.max(a, b), -Infinity),
    title: title(chart.y.title),
    grid: { color: colors.grid },
    ticks: { color: colors.quiet, maxTicksLimit: 8, callback: (value) => tickText(value, chart.y.display) },
  };
  const along = { title: title(chart.horizontal ? "" : chart.x.title), grid: { color: colors.grid }, ticks: { color: colors.quiet } };
  if (labels) {
    Object.assign(along, { type: "category", labels, offset: true, grid: { display: false } });
    along.ticks.autoSkip = chart.type !== "bar";
    // Slanted timestamps would take half of a small chart. The tooltip has the rest of each.
    const days = chart.x.labels.map((label) => label.match(/^\d{4}-\d\d-\d\d/)?.[0]);
    if (chart.type === "line" && days.every(Boolean) && days[0] !== days.at(-1)) {
      Object.assign(along.ticks, { maxRotation: 0, autoSkipPadding: 16, callback: (index) => days[index] });
    }
  } else {
    Object.assign(along, { type: chart.x.log ? "logarithmic" : "linear" });
    Object.assign(along.ticks, { maxTicksLimit: 10, includeBounds: false, callback: (value) => tickText(value, chart.type === "scatter" ? chart.y.display : "value") });
  }
  return chart.horizontal ? { x: measure, y: along } : { x: along, y: measure };
}

function tooltip(chart) {
  return {
    title: ([{ raw }]) => raw.point.label ?? `${chart.x.title} ${chart.x.labels?.[raw.point.x] ?? raw.point.x}`,
    label: ({ dataset, raw: { point } }) => {
      const notes = [point.failed && "failed", point.verdict !== "single-run" && point.verdict, point.pareto && "Pareto front", point.change && "change point"];
      const across = chart.type === "scatter" ? `${tickText(point.x, chart.y.display)}, ` : "";
      return [`${dataset.label ? `${dataset.label}: ` : ""}${across}${point.text}`, ...notes.filter(Boolean)].join(" · ");
    },
  };
}

function draw(element, openCell) {
  const chart = descriptions.get(element);
  const canvas = element.querySelector("canvas");
  const colors = theme();
  const characters = Math.max(12, Math.floor((element.clientWidth * 0.42) / LABEL_PIXELS));
  const labels = chart.x.labels?.map((label) => wrapped(label, characters));
  if (chart.horizontal) {
    const lines = Math.max(...labels.map((label) => label.length));
    const row = Math.max(chart.series.length * BAR_PIXELS + 6, lines * 15 + 4);
    canvas.parentElement.style.height = `${Math.min(labels.length * row + 70, 16000)}px`;
  }
  Chart.getChart(canvas)?.destroy();
  const instance = new Chart(canvas, {
    type: chart.type,
    data: { labels, datasets: chart.series.map((series) => dataset(series, chart)) },
    plugins: [referenceLine(chart, colors.quiet), errorBars(chart, colors.ink), marks(chart, colors.ink)],
    options: {
      indexAxis: chart.horizontal ? "y" : "x",
      animation: false,
      maintainAspectRatio: false,
      parsing: false,
      interaction: { mode: "nearest", intersect: false },
      scales: scales(chart, labels, colors),
      onClick: (_, [hit]) => hit && !instance.wasDragged && openCell(element.closest("[data-block]").dataset.block, chart.series[hit.datasetIndex].points[hit.index].cell),
      plugins: {
        legend: { display: false },
        tooltip: { callbacks: tooltip(chart) },
      },
    },
  });
  addControls(element, instance, chart);
}

export function chartDrawer(openCell) {
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const approaching = whenNear((element) => {
    approaching.unobserve(element);
    draw(element, openCell);
  });
  const every = () => document.querySelectorAll(".chart:not([data-load])");
  darkScheme.addEventListener("change", () => every().forEach((element) => approaching.observe(element)));
  addEventListener("afterprint", () => every().forEach((element) => approaching.observe(element)));
  addEventListener("beforeprint", () => {
    drawNewCharts();
    every().forEach((element) => draw(element, openCell));
  });

  function drawNewCharts() {
    for (const element of every()) {
      if (descriptions.has(element)) continue;
      const chart = JSON.parse(element.querySelector("script").textContent);
      descriptions.set(element, chart);
      for (const { color } of chart.series) if (!colorIndexes.has(color)) colorIndexes.set(color, colorIndexes.size);
      approaching.observe(element);
    }
  }
  return drawNewCharts;
}
