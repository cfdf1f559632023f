// Chart.js plugins for what it does not draw itself.

import { hasBars } from "./chart-choices.js";
import { inkOn } from "./chart-colors.js";
import { font, widthOf } from "./chart-text.js";

export const NUMBER_PIXELS = 11;
const SMALL_NUMBER_PIXELS = 9;
const CAP = 3;
const ARROW = 7;
const MOST_POINTS_WITH_BARS = 300;
const DIMMED = 0.18;

// Places on a panel as [along, value] in pixels, whichever way its bars run.
export class Surface {
  constructor(instance, chart) {
    Object.assign(this, { instance, chart, ctx: instance.ctx });
    [this.along, this.measure] = chart.horizontal ? [instance.scales.y, instance.scales.x] : [instance.scales.x, instance.scales.y];
    this.up = chart.horizontal ? 1 : -1; // the way that pixels go as values rise
  }

  xy = (along, value) => (this.chart.horizontal ? [value, along] : [along, value]);
  // 1 above the axis, -1 below it, and otherwise 0. A sum may be off by a rounding error.
  beyond = (value) => {
    const { min, max } = this.measure;
    return value > max + Math.abs(max) * 1e-9 ? 1 : value < min - Math.abs(min) * 1e-9 ? -1 : 0;
  };
  pixel = (value) => this.measure.getPixelForValue(Math.min(Math.max(value, this.measure.min), this.measure.max));

  // The wanted points in sight: zooming leaves others outside.
  *points(isWanted = () => true) {
    for (const meta of this.instance.getSortedVisibleDatasetMetas()) {
      const dataset = this.instance.data.datasets[meta.index];
      for (const [index, element] of meta.data.entries()) {
        const { point } = dataset.data[index];
        if (point.x < this.along.min || point.x > this.along.max || !isWanted(point, dataset)) continue;
        const [at, thickness] = this.chart.horizontal ? [element.y, element.height] : [element.x, element.width];
        yield { point, at, thickness, dataset, element, index, datasetIndex: meta.index };
      }
    }
  }

  // Each line is [along, value, along, value].
  stroke(color, lines, { dash = [], width = 1 } = {}) {
    const { ctx } = this;
    ctx.save();
    Object.assign(ctx, { strokeStyle: color, lineWidth: width });
    ctx.setLineDash(dash);
    ctx.beginPath();
    for (const [a, b, c, d] of lines) {
      ctx.moveTo(...this.xy(a, b));
      ctx.lineTo(...this.xy(c, d));
    }
    ctx.stroke();
    ctx.restore();
  }

  fill(color, path) {
    this.ctx.save();
    this.ctx.fillStyle = color;
    this.ctx.fill(new Path2D(path));
    this.ctx.restore();
  }

  // Ends a line with an arrow where it goes on beyond the axis, and otherwise with a cap.
  end(color, at, value, cap) {
    const [tip, way] = [this.pixel(value), this.beyond(value) * this.up];
    if (way) this.fill(color, `M${this.xy(at, tip)} L${this.xy(at - 4, tip - way * ARROW)} L${this.xy(at + 4, tip - way * ARROW)}`);
    else if (cap) this.stroke(color, [[at - cap, tip, at + cap, tip]]);
  }

  // Writes beside a pixel, on the side that `way` points to; or around it.
  write(color, text, at, pixel, way, { size = NUMBER_PIXELS, halo } = {}) {
    const { ctx } = this;
    const sides = this.chart.horizontal ? { textAlign: ["right", "center", "left"][way + 1], textBaseline: "middle" } : { textAlign: "center", textBaseline: ["bottom", "middle", "top"][way + 1] };
    ctx.save();
    Object.assign(ctx, { font: font(size), fillStyle: color, strokeStyle: halo, lineWidth: 4, lineJoin: "round", ...sides });
    if (halo) ctx.strokeText(text, ...this.xy(at, pixel + way * 3));
    ctx.fillText(text, ...this.xy(at, pixel + way * 3));
    ctx.restore();
  }

  // How far a text reaches [along, in value].
  sizeOf = (text, size = NUMBER_PIXELS) => this.xy(widthOf(text, size), size);
}

function referenceLines(surface, colors) {
  const { chart, along, measure } = surface;
  const [first, last] = chart.horizontal ? [along.top, along.bottom] : [along.left, along.right];
  const level = chart.y.reference ?? (chart.stack ? 0 : null);
  if (level !== null && !surface.beyond(level)) surface.stroke(colors.quiet, [[first, surface.pixel(level), last, surface.pixel(level)]]);
  if (chart.x.reference == null) return;
  const at = along.getPixelForValue(chart.x.reference);
  surface.stroke(colors.quiet, [[at, measure.top, at, measure.bottom]]);
}

function whiskers(surface, { point, at, thickness, dataset }) {
  const [box, hue, half, pixel] = [point.box, dataset.hueOf(point), thickness / 2, surface.pixel];
  surface.stroke(hue, [[at, pixel(box.p1), at, pixel(box.p25)], [at, pixel(box.p75), at, pixel(box.p99)]], { width: 1.5 });
  if (!surface.beyond(box.median)) surface.stroke(hue, [[at - half, pixel(box.median), at + half, pixel(box.median)]], { width: 3 });
  for (const [whisker, extreme] of [[box.p1, box.min], [box.p99, box.max]]) {
    surface.end(hue, at, whisker, half / 2);
    if (surface.beyond(extreme)) surface.end(hue, at, extreme);
    else if (Math.abs(pixel(extreme) - pixel(whisker)) > 3) surface.fill(hue, `M${surface.xy(at, pixel(extreme))} m-2.5 0 a2.5 2.5 0 1 0 5 0 a2.5 2.5 0 1 0 -5 0`);
  }
}

function interval(surface, { point, at, dataset }, colors) {
  // On a bar, the series' own colour would not show.
  const color = hasBars(surface.chart) ? colors.ink : `${dataset.hue}99`;
  surface.stroke(color, [[at, surface.pixel(point.low), at, surface.pixel(point.high)]]);
  for (const end of [point.low, point.high]) surface.end(color, at, end, CAP);
}

// A value beyond the axis gets an arrow, and its bar a break.
function cut(surface, { point, at, thickness, dataset }, colors) {
  const value = point.to ?? point.y;
  const isBar = surface.chart.type === "bar";
  if (isBar) {
    const pixel = surface.pixel(value) - surface.beyond(value) * surface.up * 14;
    surface.stroke(colors.paper, [[at - thickness / 2 - 1, pixel + 3, at + thickness / 2 + 1, pixel - 3]], { width: 3 });
  }
  surface.end(isBar ? colors.ink : dataset.hue, at, value);
}

// A cross on a point that rests on a failed run, a dashed line through a change point, and a line around the chosen one.
function signs(surface, { point, at, thickness, element }, colors, marked) {
  const { measure, ctx } = surface;
  const pixel = surface.pixel(point.to === undefined ? point.y : (point.from + point.to) / 2);
  if (point.failed) surface.stroke("#d92d20", [[at - 6, pixel - 6, at + 6, pixel + 6], [at - 6, pixel + 6, at + 6, pixel - 6]]);
  if (point.change) surface.stroke(colors.ink, [[at, surface.pixel(measure.min), at, surface.pixel(measure.max)]], { dash: [4, 4] });
  if (!isOf(point, marked)) return;
  ctx.save();
  Object.assign(ctx, { strokeStyle: colors.ink, lineWidth: 2 });
  ctx.beginPath();
  if (hasBars(surface.chart)) {
    const [from, to] = [element.base, surface.xy(element.x, element.y)[1]].sort((a, b) => a - b);
    ctx.rect(...surface.xy(at - thickness / 2 - 1, from - 1), ...surface.xy(thickness + 2, to - from + 2));
  } else {
    ctx.arc(...surface.xy(at, pixel), 9, 0, 2 * Math.PI);
  }
  ctx.stroke();
  ctx.restore();
}

export const isOf = (point, cell) => point.cell === cell || Boolean(point.cells?.includes(cell));

// The number at the end of each bar, or each stack's total: all of them, if all fit side by side.
function endNumbers(surface, bars, colors) {
  const { chart, along, measure } = surface;
  const base = chart.y.zero ? 0 : (chart.y.reference ?? (chart.y.log ? measure.min : 0));
  // A number goes after its interval, but stays with its bar where that is cut.
  const inSight = (value) => (surface.beyond(value) ? undefined : value);
  const ends = chart.stack
    ? (chart.x.totals ?? []).map((text, index) => ({ text, at: along.getPixelForValue(index), low: chart.x.ends[index][0], high: chart.x.ends[index][1], isDown: text.startsWith("-") }))
    : bars.map(({ point: { text, y, low, high }, at }) => ({ text, at, low: Math.min(y, inSight(low) ?? y), high: Math.max(y, inSight(high) ?? y, base), isDown: y < base }));
  ends.sort((a, b) => a.at - b.at);
  const fit = (size) => ends.slice(1).every((end, index) => end.at - ends[index].at >= (surface.sizeOf(end.text, size)[0] + surface.sizeOf(ends[index].text, size)[0]) / 2 + (chart.horizontal ? 0 : 3));
  const size = [NUMBER_PIXELS, SMALL_NUMBER_PIXELS].find(fit);
  for (const { text, at, low, high, isDown } of size ? ends : []) {
    const goesBelow = isDown && Math.abs(surface.pixel(low) - surface.pixel(measure.min)) > surface.sizeOf(text, size)[1] + 4;
    surface.write(colors.ink, text, at, surface.pixel(goesBelow ? low : high), goesBelow ? -surface.up : surface.up, { size, halo: colors.paper });
  }
}

function partNumbers(surface, bars, colors) {
  for (const { point, at, thickness, dataset } of bars) {
    const [from, to] = [surface.pixel(point.from), surface.pixel(point.to)];
    const [across, long] = surface.sizeOf(point.text);
    const ink = dataset.isFaint(point) ? colors.ink : inkOn(dataset.hue);
    if (across + 2 <= thickness && long + 6 <= Math.abs(to - from)) surface.write(ink, point.text, at, (from + to) / 2, 0);
  }
}

// `figure` has the `marked` cell, and the series that the reader points at in the legend.
export function marks(chart, colors, figure) {
  const isDimmed = ({ key }) => figure.pointedAt !== undefined && key !== figure.pointedAt;
  return {
    id: "marks",
    beforeDatasetsDraw: (instance) => referenceLines(new Surface(instance, chart), colors),
    beforeDatasetDraw({ ctx, data }, { index }) {
      ctx.globalAlpha = isDimmed(data.datasets[index]) ? DIMMED : 1;
    },
    afterDatasetsDraw(instance) {
      const surface = new Surface(instance, chart);
      // Few of a long line's points have any mark.
      const mayHaveMark = (point, { data }) => data.length <= MOST_POINTS_WITH_BARS || point.failed || point.change || isOf(point, figure.marked) || surface.beyond(point.y);
      const points = [...surface.points(hasBars(chart) ? undefined : mayHaveMark)];
      for (const each of points) {
        const { point, dataset } = each;
        instance.ctx.globalAlpha = isDimmed(dataset) ? DIMMED : 1;
        if (point.box) whiskers(surface, each);
        else if (point.low !== undefined && !chart.stack && dataset.data.length <= MOST_POINTS_WITH_BARS) interval(surface, each, colors);
        if (!point.box && chart.type !== "cdf" && surface.beyond(point.to ?? point.y)) cut(surface, each, colors);
        signs(surface, each, colors, figure.marked);
      }
      instance.ctx.globalAlpha = 1;
      if (chart.stack) partNumbers(surface, points, colors);
      if (chart.type === "bar") endNumbers(surface, points, colors);
    },
  };
}
