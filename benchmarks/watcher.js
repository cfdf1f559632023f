// Runs before a page's own scripts, and looks once a frame for what a reader is waiting to see.

const PATIENCE_MS = 120000;
const nextFrame = () => new Promise(requestAnimationFrame);

// `look` gives nothing until it sees its subject, and then a function that describes it, off the clock.
async function whenPainted(look) {
  await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  while (performance.now() < PATIENCE_MS) {
    await nextFrame();
    const describe = look();
    if (!describe) continue;
    // A task queued during a frame runs once that frame is painted.
    await new Promise((resolve) => setTimeout(resolve));
    return [performance.now() / 1000, describe()];
  }
  throw new Error("what was awaited never appeared");
}

function lastCell(columns) {
  const row = [...(document.querySelector("table")?.rows ?? [])].at(-1);
  const cell = row?.lastElementChild;
  cell?.scrollIntoView({ block: "center", inline: "end", behavior: "instant" });
  if (row?.querySelectorAll("td[data-cell]").length !== columns) return null;
  const { x, y, width, height } = cell.getBoundingClientRect();
  const isUncovered = cell.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  return isUncovered && (() => cell.innerText);
}

function firstScreenOfCharts() {
  const isOnScreen = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top < innerHeight && bottom > 0;
  };
  const onScreen = (selector) => [...document.querySelectorAll(selector)].filter(isOnScreen);
  const canvases = onScreen("canvas");
  const isDrawn = canvases.length && canvases.every((canvas) => window.Chart?.getChart(canvas));
  if (!isDrawn || onScreen(".unloaded, .pending, [data-load]").length) return null;
  return () => canvases.map((canvas) => ({ points: Chart.getChart(canvas).data.datasets[0].data.map(({ y }) => y), ink: colouredPixels(canvas) }));
}

// Axes and labels are grey, so these belong to the line.
function colouredPixels(canvas) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    const colour = data.subarray(at, at + 3);
    if (data[at + 3] > 128 && Math.max(...colour) - Math.min(...colour) > 60) count++;
  }
  return count;
}
