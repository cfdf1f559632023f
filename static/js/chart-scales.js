// The axes of one panel, as Chart.js options.

import { endsOf, hasBars, visiblePoints } from "./chart-choices.js";
import { DAY, LINE_PIXELS, tickText, timeTicks, widthOf, wrapped } from "./chart-text.js";

const AXIS_PIXELS = 70; // for the ticks and the title of an axis of numbers
const BAR_PIXELS = 14;
const BOX_PIXELS = 22;
const LONGEST_SLANTED = 100;
const MOST_LINES_IN_A_LOW_PANEL = 6;
const TALLEST = 16000;

const slotPixels = (chart, width) => (width - AXIS_PIXELS) / chart.x.labels.length;

// Upright bars lie down where their labels would have to be broken inside a word.
export const mustLieDown = (chart, width) => hasBars(chart) && (chart.horizontal || chart.x.labels.some((label) => label.split(/(?<=[\s_\-/,])/).some((word) => widthOf(word) > slotPixels(chart, width) - 4)));

export function labelLines(chart, width) {
  const room = () => (chart.horizontal ? width * 0.4 : Math.max(slotPixels(chart, width) - 4, hasBars(chart) ? 0 : LONGEST_SLANTED));
  return chart.x.labels?.map((label) => wrapped(label, room()));
}

// A CSS height that leaves every label its room, or none where the style sheet's does.
export function heightFor(chart, labels, width) {
  const lines = endsOf([1, ...(labels ?? []).map((label) => label.length)])[1];
  if (!chart.horizontal && lines > 2) return `${240 + 2 * lines * LINE_PIXELS}px`;
  if (!chart.horizontal) return !hasBars(chart) && chart.series.length > MOST_LINES_IN_A_LOW_PANEL ? "24rem" : "";
  const bars = chart.stack ? 1.5 : Math.max(chart.series.filter(({ hidden }) => !hidden).length, 1.2);
  const row = Math.max((bars * (chart.type === "box" ? BOX_PIXELS : BAR_PIXELS)) / 0.85 + 2, lines * LINE_PIXELS + 4);
  const axis = 45 + LINE_PIXELS * wrapped(chart.y.title, width / 2).length;
  return `${Math.min(Math.max(labels.length * row + axis, 2 * axis), TALLEST)}px`;
}

// 1, 2, 5 where there is room, or else some of the powers of ten. A short axis gets even steps.
function logTicks(least, most, count) {
  const [first, last] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
  if (most / least < 5) {
    const rough = (most - least) / count || least;
    const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
    return Array.from({ length: count + 1 }, (_, index) => (Math.ceil(least / step) + index) * step).filter((value) => value <= most);
  }
  const decades = Math.log10(most / least);
  const [multiples, every] = [decades * 3 <= count + 1 ? [1, 2, 5] : decades * 2 <= count + 1 ? [1, 3] : [1], Math.ceil(decades / count)];
  const powers = Array.from({ length: last - first + 1 }, (_, index) => first + index).filter((power) => power % every === 0);
  return powers.flatMap((power) => multiples.map((each) => Number(`${each}e${power}`))).filter((value) => value >= least && value <= most);
}

// Those of a few steps on a logarithmic axis that leave each other room.
function apart(steps, count) {
  const least = (steps.at(-1) / steps[0]) ** (1 / count);
  return steps.reduce((kept, step) => (step / kept.at(-1) < least ? kept : [...kept, step]), []);
}

function numberScale({ log, display, ticks: steps }, count) {
  const ticks = { maxTicksLimit: count + 1, maxRotation: 0, autoSkip: !(log && steps), autoSkipPadding: 10, includeBounds: false, callback: (value) => tickText(value, display) };
  if (!log) return { type: "linear", beginAtZero: false, ticks };
  return { type: "logarithmic", beginAtZero: false, ticks, afterBuildTicks: (scale) => (scale.ticks = (steps ? apart(steps.filter((step) => step >= scale.min && step <= scale.max), 2 * count) : logTicks(scale.min, scale.max, count)).map((value) => ({ value }))) };
}

// The ends of an axis of values: those of `range` exactly, and otherwise a little beyond its span.
function ends({ log, span, range = [], reference }, growsFromEdge) {
  let [least, most] = span ?? [1, 10];
  const [min, max] = range;
  if (min != null && most <= min) most = log ? min * 10 : min + (Math.abs(min) || 1);
  if (max != null && least >= max) least = log ? max / 10 : max - (Math.abs(max) || 1);
  if (!log) return { suggestedMin: least, suggestedMax: most, min: min ?? undefined, max: max ?? undefined };
  const margin = Math.max((most / least) ** 0.04, 1.01);
  return { min: min ?? least / (growsFromEdge && reference == null ? 2 : margin), max: max ?? most * margin };
}

function timeScale(count) {
  const afterBuildTicks = (scale) => (scale.ticks = timeTicks(scale.min, scale.max, count));
  return { type: "linear", bounds: "data", afterBuildTicks, ticks: { maxRotation: 0, autoSkip: false, callback: (_, index, ticks) => ticks[index].text } };
}

function alongScale(chart, labels, width) {
  const count = Math.max(2, Math.min(10, Math.floor((width - AXIS_PIXELS) / (chart.x.time ? 85 : 60))));
  if (labels) {
    const maxRotation = hasBars(chart) || labels.some((lines) => lines.length > 1) ? 0 : 50;
    return { type: "category", labels, offset: true, grid: { display: false }, ticks: { autoSkip: !hasBars(chart), maxRotation } };
  }
  const span = chart.x.span ?? endsOf(visiblePoints(chart).map(({ x }) => x));
  if (chart.x.time) return { ...timeScale(count), ...(span[0] === span[1] && { min: span[0] - DAY, max: span[0] + DAY }) };
  const isSpanned = span[0] <= span[1] && (chart.x.log || chart.x.span);
  return { ...numberScale(chart.x, count), ...(isSpanned && ends({ ...chart.x, span })) };
}

export function scales(chart, labels, { clientWidth: width, clientHeight: height }, colors, zoom) {
  const styled = (scale, text, isAcross) => ({
    grid: { color: colors.grid },
    ...scale,
    ticks: { ...scale.ticks, color: colors.quiet },
    title: { display: Boolean(text), text: wrapped(text, isAcross ? width * (chart.horizontal ? 0.5 : 0.75) : height - AXIS_PIXELS), color: colors.quiet },
  });
  const count = chart.horizontal ? Math.max(3, Math.min(7, Math.floor(width / 100))) : 7;
  const measure = styled({ ...numberScale(chart.y, count), ...ends(chart.y, chart.type === "bar") }, chart.y.title, chart.horizontal);
  const along = styled({ ...alongScale(chart, labels, width), ...(zoom && { min: zoom[0], max: zoom[1] }) }, chart.horizontal ? "" : chart.x.title, true);
  return chart.horizontal ? { x: measure, y: along } : { x: along, y: measure };
}
