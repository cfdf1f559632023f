// Chart.js plugins for what it does not draw itself.

const CAP = 3;
const MOST_POINTS_WITH_BARS = 300;

function stroke(ctx, color, dash, segments) {
  ctx.save();
  ctx.strokeStyle = color;
  ctx.lineWidth = 1;
  ctx.setLineDash(dash);
  ctx.beginPath();
  for (const [x1, y1, x2, y2] of segments) {
    ctx.moveTo(x1, y1);
    ctx.lineTo(x2, y2);
  }
  ctx.stroke();
  ctx.restore();
}

function* visiblePoints(instance, isWanted) {
  for (const meta of instance.getSortedVisibleDatasetMetas()) {
    const dataset = instance.data.datasets[meta.index];
    for (const [index, element] of meta.data.entries()) {
      const { point } = dataset.data[index];
      // Zooming leaves points outside the plot.
      if (isWanted(point) && instance.isPointInArea(element)) yield [point, element, dataset];
    }
  }
}

const measureScale = (instance, chart) => instance.scales[chart.horizontal ? "x" : "y"];

export const referenceLine = (chart, color) => ({
  id: "reference",
  beforeDatasetsDraw(instance) {
    if (!chart.y.reference) return;
    const { left, right, top, bottom } = instance.chartArea;
    const at = measureScale(instance, chart).getPixelForValue(chart.y.reference);
    stroke(instance.ctx, color, [], [chart.horizontal ? [at, top, at, bottom] : [left, at, right, at]]);
  },
});

export const errorBars = (chart, ink) => ({
  id: "intervals",
  afterDatasetsDraw(instance) {
    const scale = measureScale(instance, chart);
    for (const [point, { x, y }, { data, borderColor }] of visiblePoints(instance, ({ low, high }) => low && high)) {
      if (data.length > MOST_POINTS_WITH_BARS) continue;
      const [low, high] = [point.low, point.high].map((value) => scale.getPixelForValue(value));
      const segments = chart.horizontal
        ? [[low, y, high, y], [low, y - CAP, low, y + CAP], [high, y - CAP, high, y + CAP]]
        : [[x, low, x, high], [x - CAP, low, x + CAP, low], [x - CAP, high, x + CAP, high]];
      // On a bar, the series' own colour would not show.
      stroke(instance.ctx, chart.type === "bar" ? ink : `${borderColor}99`, [], segments);
    }
  },
});

// A cross on a point that rests on a failed run, and a dashed line through a change point.
export const marks = (chart, color) => ({
  id: "marks",
  afterDatasetsDraw(instance) {
    const { left, right, top, bottom } = instance.chartArea;
    for (const [point, { x, y }] of visiblePoints(instance, ({ failed, change }) => failed || change)) {
      if (point.failed) stroke(instance.ctx, "#d92d20", [], [[x - 6, y - 6, x + 6, y + 6], [x - 6, y + 6, x + 6, y - 6]]);
      if (point.change) stroke(instance.ctx, color, [4, 4], [chart.horizontal ? [left, y, right, y] : [x, top, x, bottom]]);
    }
  },
});
