// Which point the pointer means, and what its tooltip says.

import { hasBars } from "./chart-choices.js";
import { Surface } from "./chart-marks.js";
import { tickText, wrapped } from "./chart-text.js";

const surfaceOf = (instance) => new Surface(instance, instance.description);
const outside = (pixel, a, b) => Math.max(Math.min(a, b) - pixel, pixel - Math.max(a, b), 0);

// Chart.js's own `nearest` measures to a bar's centre, which for a long bar is further than its neighbour's.
function pointedAt(instance, event) {
  const surface = surfaceOf(instance);
  const { x, y } = Chart.helpers.getRelativePosition(event, instance);
  const [along, value] = surface.xy(x, y);
  // A bar has its whole column, so that a tiny one can be hit too. Only in a stack does the value count.
  const distance = hasBars(surface.chart)
    ? ({ point, at }) => Math.round(Math.abs(along - at) * 100) * 1e4 + (point.to === undefined ? 0 : outside(value, surface.pixel(point.from), surface.pixel(point.to)))
    : ({ point, at }) => Math.hypot(along - at, value - surface.pixel(point.y));
  let [nearest, least] = [null, Infinity];
  for (const each of surface.points()) {
    const own = distance(each);
    if (own < least) [nearest, least] = [each, own];
  }
  return nearest ? [{ element: nearest.element, datasetIndex: nearest.datasetIndex, index: nearest.index }] : [];
}

export function registerPointer() {
  Chart.Interaction.modes.pointed = pointedAt;
  // The end of a long bar, or a value beyond the axis, may be far from the pointer.
  Chart.Tooltip.positioners.pointer = function ([item], pointer) {
    if (!item) return false;
    const surface = surfaceOf(this.chart);
    if (hasBars(surface.chart)) return pointer;
    return { x: item.element.x, y: surface.pixel(this.chart.data.datasets[item.datasetIndex].data[item.index].y) };
  };
}

function heading(chart, point) {
  if (chart.type === "cdf") return point.label ?? `${chart.x.dims[0]} ${point.at[0]}`;
  if (chart.type === "scatter") return point.at.join(", ");
  return `${chart.x.title} ${(chart.x.wholes ?? chart.x.labels)?.[point.x] ?? point.at.join(", ")}`.trim();
}

function facts(chart, point, whole) {
  const name = whole ? `${whole}: ` : "";
  const notes = [point.failed && "failed", point.verdict !== "single-run" && point.verdict, point.pareto && "Pareto front", point.change && "change point"];
  const across = chart.type === "scatter" ? `${tickText(point.x, chart.x.display)}, ` : "";
  const first = [`${name}${across}${point.box ? "median " : ""}${point.text}`, ...notes.filter(Boolean)].join(" · ");
  if (point.box) {
    const { min, p1, p25, p75, p99, max } = point.texts;
    return [first, `p25 to p75: ${p25} to ${p75}`, `p1 to p99: ${p1} to ${p99}`, `all: ${min} to ${max}`];
  }
  return [first, point.interval && `95% interval ${point.interval}`, chart.x.totals && `total ${chart.x.totals[point.x]}`].filter(Boolean);
}

export function tooltip(chart, width) {
  const lines = (text) => wrapped(text, width * 0.6);
  return {
    position: "pointer",
    callbacks: {
      title: ([{ raw }]) => lines(heading(chart, raw.point)),
      label: ({ raw, datasetIndex }) => facts(chart, raw.point, chart.series[datasetIndex].whole).flatMap(lines),
    },
  };
}
