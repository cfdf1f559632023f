// Draws a series run by run, with the expected band and the marks of findings and notes. A point leads to its run.

const canvas = document.getElementById("series-chart");
const points = JSON.parse(document.getElementById("points").textContent);
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 }).format;
const percent = (change) => new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1, signDisplay: "exceptZero" }).format(change - 1);
const MARK_ROWS = 3;
const ROW_PIXELS = 14;
const DATE_PIXELS = 105;
const WIDE = 20; // values so many times apart need a logarithmic axis

// Runs are spaced by time. Those that came close together keep a little room, so that each can be chosen.
const times = points.map(({ date }) => Date.parse(`${date.replace(" ", "T")}Z`));
const leastStep = (times.at(-1) - times[0]) / (4 * points.length) || 1;
const places = times.reduce((before, time, index) => [...before, index && before.at(-1) + Math.max(time - times[index - 1], leastStep)], []);

// The runs that have room for their date under them.
function dateTicks({ max, width }) {
  const least = (DATE_PIXELS / width) * max;
  return places.reduce((ticks, value, index) => (value - ticks.at(-1)?.value < least ? ticks : [...ticks, { value, day: points[index].date.slice(0, 10) }]), []);
}

function color(name, share = 100) {
  canvas.style.color = `color-mix(in srgb, var(--${name}) ${share}%, transparent)`;
  return getComputedStyle(canvas).color;
}

// A line for each mark, and its text above the plot where there is room. The tooltip has them all.
const marks = {
  id: "marks",
  beforeDatasetsDraw({ ctx, chartArea, scales, width }, _, tones) {
    const taken = Array(MARK_ROWS).fill(0);
    ctx.save();
    ctx.font = `11px ${Chart.defaults.font.family}`;
    points.forEach((point, index) => point.marks.forEach(({ kind, text }) => {
      const x = scales.x.getPixelForValue(places[index]);
      const short = text.length > 28 ? `${text.slice(0, 27)}…` : text;
      const length = ctx.measureText(short).width;
      const left = Math.min(x + 3, width - length);
      const row = taken.findIndex((end) => end <= left);
      const y = chartArea.top - (row + 1) * ROW_PIXELS;
      ctx.strokeStyle = tones[kind] ?? tones.quiet;
      ctx.setLineDash(tones[kind] ? [] : [3, 3]);
      ctx.stroke(new Path2D(`M${x} ${chartArea.bottom} V${left < x ? chartArea.top : y}`));
      if (row < 0) return;
      taken[row] = left + length + 8;
      ctx.fillStyle = tones.ink;
      ctx.fillText(short, left, y + 10);
    }));
    ctx.restore();
  },
};

function lines({ value, expected, change, verdict, whole_run: whole, marks }) {
  return [
    value === undefined ? "Not in this run" : `${number(value)} ${canvas.dataset.unit}`,
    expected != null && `${change === null ? "" : `${percent(change)} `}against ${number(expected)} expected: ${verdict === "unknown" ? "not judged" : verdict}`,
    ["worse", "better"].includes(whole.verdict) && `The whole run is ${whole.verdict}: ${percent(whole.change)}`,
    ...marks.map(({ text }) => text),
  ].filter(Boolean);
}

function draw() {
  const tones = Object.fromEntries(["worse", "better", "quiet", "ink", "paper"].map((name) => [name, color(name)]));
  const onLine = (name) => points.map((point, run) => ({ x: places[run], y: point[name], run })).filter(({ run, y }) => y != null && !(name === "value" && points[run].branch));
  const moved = ({ verdict, whole_run: whole }) => [verdict, whole.verdict].find((each) => each === "worse" || each === "better");
  const values = points.flatMap(({ value }) => value ?? []);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  // A wide band is cut off, so that it does not flatten the values.
  const room = Math.max(0.3 * (most - least), 0.08 * Math.abs(most)) || 1;
  const plain = { pointRadius: 0, pointHoverRadius: 0, borderWidth: 0 };
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type: "line",
    plugins: [marks],
    data: {
      datasets: [
        {
          data: points.map(({ value }, run) => ({ x: places[run], y: value ?? null, run })),
          showLine: false,
          pointRadius: points.map((point) => (moved(point) || point.is_anchor ? 5 : canvas.clientWidth > 500 ? 2 : 1)),
          pointStyle: points.map((point) => (moved(point) ? "triangle" : "circle")),
          pointRotation: points.map((point) => (moved(point) === "worse" ? 180 : 0)),
          backgroundColor: points.map((point) => tones[moved(point)] ?? (point.is_anchor ? tones.paper : tones.ink)),
          borderColor: points.map((point) => (point.is_anchor ? tones.ink : (tones[moved(point)] ?? tones.ink))),
          pointHoverRadius: 6,
          clip: false,
        },
        // Dashed across runs that lack the series.
        { ...plain, data: onLine("value"), borderColor: tones.quiet, borderWidth: 1.2, segment: { borderDash: ({ p0, p1 }) => (p1.raw.run - p0.raw.run > 1 ? [3, 3] : undefined) } },
        { ...plain, data: onLine("high"), stepped: "middle", fill: "+1", backgroundColor: color("quiet", 18) },
        { ...plain, data: onLine("low"), stepped: "middle" },
      ],
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      layout: { padding: { top: MARK_ROWS * ROW_PIXELS, right: 8 } },
      interaction: { mode: "nearest", axis: "x", intersect: false },
      onHover: (_, near) => (canvas.style.cursor = near.length ? "pointer" : ""),
      onClick: (_, [near]) => near && location.assign(points[near.element.$context.raw.run].url),
      scales: {
        x: { type: "linear", min: 0, max: places.at(-1) || 1, grid: { display: false }, afterBuildTicks: (scale) => (scale.ticks = dateTicks(scale)), ticks: { color: tones.quiet, maxRotation: 0, autoSkip: false, callback: (_, index, ticks) => ticks[index].day } },
        y: {
          ...(values.length && { min: least < 0 ? least - room : Math.max(least - room, 0), max: most + room }),
          ...(least > 0 && most > WIDE * least && { type: "logarithmic", min: least / 2, max: most * 2 }),
          title: { display: true, text: canvas.dataset.title, color: tones.quiet },
          grid: { color: color("faint-line") },
          ticks: { color: tones.quiet, includeBounds: false, maxTicksLimit: 8, callback: number },
        },
      },
      plugins: {
        marks: tones,
        legend: { display: false },
        tooltip: {
          displayColors: false,
          filter: ({ datasetIndex }) => datasetIndex === 0,
          callbacks: {
            title: ([item]) => item && [points[item.dataIndex].name, points[item.dataIndex].branch, points[item.dataIndex].date].filter(Boolean).join(" · "),
            label: ({ dataIndex }) => lines(points[dataIndex]),
          },
        },
      },
    },
  });
}

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
darkScheme.addEventListener("change", draw);
draw();
