// A figure's descriptions as its reader wants them: narrowed, with series hidden, and on the scale they chose.

import { roughText } from "./chart-text.js";

const LEAST_ROOM = 0.1;

export const hasBars = (chart) => chart.type === "bar" || chart.type === "box";
export const valueSide = (chart) => (chart.type === "cdf" ? "x" : "y");
export const seriesKey = ({ whole }) => whole;
export const visiblePoints = (chart) => chart.series.flatMap(({ hidden, points }) => (hidden ? [] : points));
export const endsOf = (values) => values.reduce(([least, most], value) => [Math.min(least, value), Math.max(most, value)], [Infinity, -Infinity]);

// `only` has the wanted values of some dimensions, by their names in lower case. Null if nothing is left.
function narrowed(chart, only) {
  if (!only.size) return chart;
  const isWanted = (name, value) => !value || (only.get(name.toLowerCase())?.includes(value) ?? true);
  const areWanted = (dims) => Object.entries(dims).every(([name, value]) => isWanted(name, value));
  if (!areWanted(chart.dims)) return null;
  const kept = (points) => points.filter(({ at }) => at.every((value, index) => isWanted(chart.x.dims[index], value)));
  let series = chart.series.filter(({ dims }) => areWanted(dims)).map((each) => ({ ...each, points: kept(each.points) }));
  series = series.filter(({ points }) => points.length);
  if (!series.length) return null;
  const count = (all) => all.reduce((sum, { points }) => sum + points.length, 0);
  const x = { ...chart.x };
  if (x.labels && count(series) < count(chart.series)) {
    const used = [...new Set(series.flatMap(({ points }) => points.map((point) => point.x)))].sort((a, b) => a - b);
    const places = new Map(used.map((old, index) => [old, index]));
    for (const key of ["labels", "wholes", "colors", "totals"]) x[key] &&= used.map((old) => x[key][old]);
    series = series.map((each) => ({ ...each, points: each.points.map((point) => ({ ...point, x: places.get(point.x) })) }));
  }
  return { ...chart, x, series, lacksSeries: chart.series.some(({ dims }) => !areWanted(dims)) };
}

// Gives each part its `from` and `to`. Negative parts stack down from zero.
function stacked(chart) {
  const ends = chart.x.labels.map(() => [0, 0]);
  const series = chart.series.map((each) => ({
    ...each,
    points: each.points.map((point) => {
      const [own, side] = [ends[point.x], Number(point.y >= 0)];
      const from = own[side];
      if (!each.hidden) own[side] += point.y;
      return { ...point, from, to: own[side] };
    }),
  }));
  const isPartial = chart.lacksSeries || series.some(({ hidden }) => hidden);
  const totals = chart.x.totals?.map((text, index) => (isPartial && /\d/.test(text) ? roughText(ends[index][0] + ends[index][1], chart.y.display) : text));
  return { ...chart, series, x: { ...chart.x, totals, ends } };
}

// As Extent.span in chart_spans.py: an interval may add as much again as the values take.
function spanOf(charts, side) {
  const { log, zero, reference } = charts[0][side];
  const points = charts.flatMap(visiblePoints);
  if (!points.length) return null;
  const values = points.flatMap((point) => (point.box ? [point.box.p1, point.box.p99] : (point.to ?? point[side])));
  const [least, most] = endsOf([...values, ...(zero && !log ? [0] : []), ...(reference == null ? [] : [reference])]);
  const room = log ? Math.max(most / least, 1 + LEAST_ROOM) : Math.max(most - least, LEAST_ROOM * Math.max(Math.abs(least), Math.abs(most)));
  const [floor, ceiling] = log ? [least / room, most * room] : [least - room, most + room];
  const loose = charts[0].stack ? [] : points.flatMap(({ low, high }) => [low, high]);
  return endsOf([least, most, ...loose.filter((end) => end >= floor && end <= ceiling)]);
}

export function canBeLog(chart) {
  const side = valueSide(chart);
  const isPositive = (point) => (point.box?.p1 ?? point[side]) > 0;
  const allowsIt = !chart.stack && chart[side].display !== "difference" && !chart[side].range?.some((end) => end !== null && end <= 0);
  return allowsIt && chart.series.every(({ points }) => points.every(isPositive));
}

// `log` and `shared` are undefined until the reader sets them. A panel of which nothing is left becomes null.
export function chosen(descriptions, { hidden, log, shared }, only) {
  const charts = descriptions.map((description) => {
    const chart = narrowed(description, only);
    if (!chart) return null;
    const side = valueSide(chart);
    const scale = { ...chart[side], log: log === undefined ? chart[side].log : log && canBeLog(chart), shared: Boolean(chart[side].common) && (shared ?? chart[side].shared) };
    const own = { ...chart, [side]: scale, series: chart.series.map((each) => ({ ...each, hidden: hidden.has(seriesKey(each)) })) };
    return chart.stack ? stacked(own) : own;
  });
  const isAsSent = !hidden.size && !only.size && log === undefined;
  const scaleKey = (chart, index) => (chart[valueSide(chart)].shared ? `${chart[valueSide(chart)].log} ${chart[valueSide(chart)].common}` : index);
  for (const kindred of Map.groupBy(charts.filter(Boolean), scaleKey).values()) {
    const side = valueSide(kindred[0]);
    const { shared: isShared, common, span } = kindred[0][side];
    const ends = isAsSent ? (isShared ? common : span) : spanOf(kindred, side);
    for (const chart of kindred) chart[side].span = ends;
  }
  return charts;
}
