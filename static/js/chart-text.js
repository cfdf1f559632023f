// Text on a canvas: numbers, dates, and labels in as many lines as they need.

export const LINE_PIXELS = 15;
const ruler = document.createElement("canvas").getContext("2d");
const [whole, compact] = ["standard", "compact"].map((notation) => new Intl.NumberFormat("en", { maximumSignificantDigits: 10, notation }).format);
// Round millions are short: 10M.
const number = (value) => (Math.abs(value) >= 1e6 && Math.abs(value) < 1e15 && Number(value.toPrecision(3)) === value ? compact(value) : whole(value || 0));
const signed = (value) => (value > 0 ? "+" : "") + number(value);

export const font = (size) => `${size}px ${Chart.defaults.font.family}`;

export function widthOf(text, size = 12) {
  if (ruler.size !== size) Object.assign(ruler, { size, font: font(size) });
  return ruler.measureText(text).width;
}

// Chart.js cuts a label that is too long, and takes a list as several lines.
export function wrapped(text, pixels) {
  if (widthOf(text) <= pixels) return [text];
  const lines = [""];
  for (const word of text.match(/(?:[^\s_\-./,]|\.(?=\d))*[\s_\-./,]*/g)) {
    for (const piece of widthOf(word) > pixels ? word : [word]) {
      if (lines.at(-1) && widthOf((lines.at(-1) + piece).trimEnd()) > pixels) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  return lines.map((line) => line.trimEnd());
}

export function tickText(value, display) {
  if (display === "percent") return `${signed(Number(((value - 1) * 100).toFixed(6)))}%`;
  if (display === "share") return `${number(value * 100)}%`;
  return display === "difference" ? signed(value) : number(value);
}

// For a number that the server has not written.
export const roughText = (value, display) => tickText(Math.abs(value) < 1000 ? Number(value.toPrecision(4)) : Math.round(value), display);

export const [MINUTE, HOUR, DAY] = [6e4, 36e5, 864e5];
const STEPS = [1e3, 5e3, 15e3, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY];
const MONTHS = [1, 2, 3, 6, 12, 24, 60, 120, 600, 6000, 60000];
const iso = (time) => new Date(time).toISOString();

// At most `most` round times, in UTC, each with its label.
export function timeTicks(from, to, most) {
  const [ticks, least] = [[], (to - from) / most];
  const step = STEPS.find((each) => each >= least);
  if (step) {
    for (let value = Math.ceil(from / step) * step; value <= to; value += step) {
      const [day, clock] = [iso(value).slice(0, 10), iso(value).slice(11, step < MINUTE ? 19 : 16)];
      const isNewDay = !ticks.length || iso(value - step).slice(0, 10) !== day;
      ticks.push({ value, text: step >= DAY ? day : isNewDay ? [`${clock} UTC`, day] : clock });
    }
    return ticks;
  }
  const months = MONTHS.find((each) => each * 30 * DAY >= least) ?? MONTHS.at(-1);
  const first = new Date(from).getUTCFullYear() * 12;
  for (let month = first - (first % months); ; month += months) {
    const value = new Date(0).setUTCFullYear(0, month);
    if (value > to) return ticks;
    if (value >= from) ticks.push({ value, text: iso(value).slice(0, months < 12 ? 7 : 4) });
  }
}
