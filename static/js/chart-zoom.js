// A figure's zoom, which lives in the address as `zoom=BLOCK:FROM:TO`.

import { change } from "./address.js";
import { endsOf } from "./chart-choices.js";

const SHORTEST_DRAG_PIXELS = 8;
const MOST_UNZOOMED_LABELS = 12;
const DEEPEST = 1e-6; // of the whole axis

const isOwn = (block) => (value) => value.startsWith(`${block}:`);
const outermost = (chart) => chart.series.flatMap(({ points }) => [points[0].x, points.at(-1).x]);

function read(block) {
  const ends = new URLSearchParams(location.search).getAll("zoom").find(isOwn(block))?.split(":").slice(1).map(Number);
  return ends?.length === 2 && ends.every(Number.isFinite) && ends[0] < ends[1] ? ends : null;
}

// Zooming and panning in a row are one step for Back.
function write(block, ends) {
  try {
    change((query) => {
      for (const value of query.getAll("zoom").filter(isOwn(block))) query.delete("zoom", value);
      if (ends) query.append("zoom", [block, ...ends].join(":"));
    }, `zoom ${block}`);
  } catch {
    // A file that is shown in a sandbox has no address to change.
  }
}

// All the panels zoom together. Steps are even on the screen, so on a logarithmic axis they are factors.
export class Zoom {
  constructor(block, onChange) {
    Object.assign(this, { block, onChange, wanted: read(block) });
  }

  // Returns whether the address has another zoom than this one.
  reread() {
    const before = String(this.wanted);
    this.wanted = read(this.block);
    return String(this.wanted) !== before;
  }

  fit(charts) {
    const lines = charts.filter((chart) => chart?.type === "line" && ((chart.x.labels ?? chart.x.ticks)?.length ?? Infinity) > MOST_UNZOOMED_LABELS);
    this.axis = lines[0]?.x;
    this.charts = new Set(lines.filter(({ x }) => Boolean(x.labels) === Boolean(this.axis.labels) && x.time === this.axis.time && x.log === this.axis.log));
    this.whole = endsOf([...this.charts].flatMap(outermost));
  }

  get isPossible() {
    return this.whole[0] < this.whole[1];
  }

  // What is in sight: the wanted stretch, where that has any of the data.
  get ends() {
    const [from, to] = [Math.max(this.wanted?.[0], this.whole[0]), Math.min(this.wanted?.[1], this.whole[1])];
    if (!(from < to)) return this.whole;
    return this.axis.labels ? [Math.floor(from), Math.ceil(to)] : [from, to];
  }

  get canGo() {
    const [from, to] = this.ends;
    return { earlier: from > this.whole[0], later: to < this.whole[1] };
  }

  endsFor(chart) {
    if (!this.charts.has(chart) || !(this.canGo.earlier || this.canGo.later)) return null;
    return this.ends[0] < (chart.x.labels?.length ?? Infinity) - 1 ? this.ends : null;
  }

  show(from, to) {
    const [first, last] = this.whole;
    const digits = Math.min(Math.max(Math.ceil(3 - Math.log10(this.axis.log ? Math.min(from, to - from) : to - from)), 0), 100) || 0;
    const round = (value) => (this.axis.labels ? Math.round(value) : Number(value.toFixed(digits)));
    const ends = from === undefined ? this.whole : [from <= first ? first : round(from), to >= last ? last : round(to)];
    if (ends[1] - ends[0] <= (this.axis.log ? ends[0] : last - first) * DEEPEST) return;
    this.wanted = ends[0] > first || ends[1] < last ? ends : null;
    write(this.block, this.wanted);
    this.onChange();
  }

  // Shows `size` times the stretch, from `shift` times it further on, or as far as the data goes. It skips a stretch that has none.
  step(shift, size) {
    const [scaled, unscaled] = this.axis.log ? [Math.log, Math.exp] : [Number, Number];
    const [[from, to], [first, last]] = [this.ends.map(scaled), this.whole.map(scaled)];
    const whole = (value) => (this.axis.labels ? Math.sign(value) * Math.ceil(Math.abs(value)) : value);
    const length = whole((to - from) * size);
    let start = from + whole((to - from) * shift);
    const xs = [...this.charts].flatMap(({ series }) => series.flatMap(({ points }) => points.map(({ x }) => scaled(x))));
    if (!xs.some((x) => x >= start && x <= start + length)) {
      const [before, after] = [endsOf(xs.filter((x) => x < start))[1], endsOf(xs.filter((x) => x > start))[0]];
      const nearest = (shift < 0 && Number.isFinite(before)) || !Number.isFinite(after) ? before : after;
      start = nearest - length / 2;
    }
    start = Math.min(Math.max(start, first), last - length);
    this.show(start <= first ? this.whole[0] : unscaled(start), start >= last - length ? this.whole[1] : unscaled(start + length));
  }

  // A mouse or a finger drags across a stretch. The style sheet leaves up and down to the page.
  listen(instance, chart) {
    const { canvas } = instance;
    canvas.parentElement.querySelector(".dragged")?.remove();
    canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
    if (!canvas.classList.toggle("zoomable", this.charts.has(chart) && this.isPossible)) return;
    const band = canvas.parentElement.appendChild(Object.assign(document.createElement("div"), { className: "dragged", hidden: true }));
    let start = null;
    canvas.onpointerdown = ({ offsetX, pointerId, isPrimary, button }) => {
      start = isPrimary && !button ? offsetX : null;
      instance.wasDragged = false;
      canvas.setPointerCapture(pointerId);
    };
    canvas.onpointermove = ({ offsetX }) => {
      if (start === null || Math.abs(offsetX - start) < SHORTEST_DRAG_PIXELS) return;
      instance.wasDragged = true;
      band.hidden = false;
      Object.assign(band.style, { left: `${Math.min(start, offsetX)}px`, width: `${Math.abs(offsetX - start)}px` });
    };
    canvas.onpointerup = canvas.onpointercancel = ({ type, offsetX }) => {
      const pixels = start !== null && instance.wasDragged && type === "pointerup" ? [start, offsetX] : null;
      start = null;
      band.hidden = true;
      // After the click that ends the drag, which the redrawn chart would take for one on a point.
      const ends = pixels?.map((pixel) => instance.scales.x.getValueForPixel(pixel)).sort((a, b) => a - b);
      if (ends) setTimeout(() => this.show(...ends));
    };
  }
}
