// Draws one panel with Chart.js.

import { endsOf, hasBars, seriesKey, visiblePoints } from "./chart-choices.js";
import { hasLook, lookOf, theme } from "./chart-colors.js";
import { marks, NUMBER_PIXELS } from "./chart-marks.js";
import { tooltip } from "./chart-pointer.js";
import { heightFor, labelLines, scales } from "./chart-scales.js";
import { widthOf } from "./chart-text.js";

const MOST_MARKED_POINTS = 60;
const MOST_LINES_TOLD_APART = 4;
const NEAR_PIXELS = 12;
const CHART_JS_TYPES = { box: "bar", cdf: "line" };
const FAINT = "44";

// Chart.js would draw a bar beyond `range` over the axis's labels, or not at all.
function within({ range: [min, max] }, value) {
  return Math.min(Math.max(value, min ?? -Infinity), max ?? Infinity);
}

function barOptions(chart, points) {
  const base = (point) => within(chart.y, point.box?.p25 ?? point.from);
  const common = { categoryPercentage: 0.85, maxBarThickness: chart.stack ? 64 : 44, grouped: !chart.stack };
  if (chart.type === "box") return { ...common, base: points.map(base), barPercentage: 0.75, borderWidth: 1.5, borderSkipped: false };
  if (chart.stack) return { ...common, base: points.map(base), inflateAmount: 0 };
  return { ...common, base: chart.y.zero || chart.y.reference === null ? undefined : within(chart.y, chart.y.reference) };
}

function lineOptions(chart, points, hasFront) {
  const radius = chart.type !== "scatter" && points.length > MOST_MARKED_POINTS ? 0 : 3;
  return {
    borderWidth: chart.type === "scatter" ? 0 : radius || chart.type === "cdf" ? 2 : 1.2,
    pointRadius: hasFront ? ({ raw }) => (raw?.point.pareto ? 4.5 : radius) : radius,
    segment: points.some(({ gap }) => gap) ? { borderDash: ({ p1DataIndex }) => (points[p1DataIndex].gap ? [2, 4] : undefined) } : undefined,
  };
}

function dataset(series, chart) {
  const { points } = series;
  const { hue, shape } = lookOf(series.color);
  const hasFront = chart.series.some((each) => each.points.some((point) => point.pareto));
  const isFaint = (point) => point.failed || point.verdict === "inconclusive" || (hasFront && !point.pareto);
  // Bars that are configs have the colours that those have as series elsewhere.
  const areConfigs = chart.x.colors?.every(hasLook);
  const hueOf = (point) => (areConfigs ? lookOf(chart.x.colors[point.x]).hue : hue);
  const fillOf = (point) => hueOf(point) + (isFaint(point) || point.box ? FAINT : "");
  // Given a function for any option, Chart.js works out all the options of each point.
  const byPoint = (colorOf) => {
    const colors = points.map(colorOf);
    return colors.every((color) => color === colors[0]) ? colors[0] : colors;
  };
  const end = (point) => (hasBars(chart) ? within(chart.y, point.box?.p75 ?? point.to ?? point.y) : point.y);
  return {
    label: series.name,
    hidden: series.hidden,
    data: points.map((point) => (chart.horizontal ? { x: end(point), y: point.x, point } : { x: point.x, y: end(point), point })),
    borderColor: byPoint(hueOf),
    backgroundColor: byPoint(fillOf),
    pointStyle: shape,
    ...(hasBars(chart) ? barOptions(chart, points) : lineOptions(chart, points, hasFront)),
    ...{ key: seriesKey(series), hue, hueOf, isFaint },
  };
}

// Room for the number after the longest bar.
function padding(chart) {
  if (chart.type !== "bar") return 0;
  if (!chart.horizontal) return { top: NUMBER_PIXELS + 5 };
  const texts = chart.stack ? (chart.x.totals ?? []) : visiblePoints(chart).map(({ text }) => text);
  return { right: endsOf([0, ...texts.map((text) => widthOf(text, NUMBER_PIXELS) + 5)])[1] };
}

export function drawPanel(element, chart, figure, { zoom, onPoint }) {
  const canvas = element.querySelector("canvas");
  const [frame, colors, width] = [canvas.parentElement, theme(), element.clientWidth];
  const labels = labelLines(chart, width);
  frame.style.height = heightFor(chart, labels, width);
  // Among many lines, the one under the pointer stands out, in every panel.
  const follow = ({ x, y }, [hit]) => figure.pointAt(hit && Math.hypot(hit.element.x - x, hit.element.y - y) < NEAR_PIXELS ? seriesKey(chart.series[hit.datasetIndex]) : undefined);
  canvas.onmouseleave = () => requestAnimationFrame(() => figure.pointAt());
  Chart.getChart(canvas)?.destroy();
  const instance = new Chart(canvas, {
    type: CHART_JS_TYPES[chart.type] ?? chart.type,
    data: { labels, datasets: chart.series.map((series) => dataset(series, chart)) },
    plugins: [marks(chart, colors, figure)],
    options: {
      indexAxis: chart.horizontal ? "y" : "x",
      animation: false,
      maintainAspectRatio: false,
      parsing: false,
      layout: { padding: padding(chart) },
      interaction: { mode: "pointed" },
      scales: scales(chart, labels, frame, colors, zoom),
      onClick: (_, [hit]) => hit && !instance.wasDragged && onPoint(chart.series[hit.datasetIndex].points[hit.index]),
      onHover: chart.series.length > MOST_LINES_TOLD_APART && !hasBars(chart) ? follow : undefined,
      plugins: { legend: { display: false }, tooltip: tooltip(chart, width) },
    },
  });
  instance.description = chart;
  return instance;
}
