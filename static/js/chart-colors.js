// One colour and shape for each config, through the whole report. chart_colors.py does the same for pictures.

// No plain blue or orange: in the tables those mean better and worse.
const PALETTE = ["#1f9e89", "#8a5fd0", "#c9a018", "#d6568a", "#6c7f93", "#79ab3c", "#a3683c", "#38b0d4", "#d03030", "#4456b8", "#2c7227", "#e59be0"];
const SHAPES = ["circle", "rect", "triangle", "rectRot"];
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const UNNAMED = "#4a8fa3"; // for a chart's only series, which is no config
const indexes = new Map();
const taken = new Set();

// A new config gets the first free look whose colour no other in its figure has.
export function assignLooks(keys) {
  const hues = new Set(keys.filter((key) => indexes.has(key)).map((key) => indexes.get(key) % PALETTE.length));
  for (const key of keys) {
    if (!key || indexes.has(key)) continue;
    let index = 0;
    while (taken.has(index) || (hues.size < PALETTE.length && hues.has(index % PALETTE.length))) index++;
    indexes.set(key, index);
    taken.add(index);
    hues.add(index % PALETTE.length);
  }
}

export const hasLook = (key) => indexes.has(key);

export function lookOf(key) {
  if (!key) return { hue: UNNAMED, shape: SHAPES[0] };
  const index = indexes.get(key);
  return { hue: PALETTE[index % PALETTE.length], shape: SHAPES[(index + Math.floor(index / PALETTE.length)) % SHAPES.length] };
}

export function inkOn(hue) {
  const [red, green, blue] = hue.match(/\w\w/g).map((part) => parseInt(part, 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 120 ? "#000" : "#fff";
}

export function theme() {
  const isDark = darkScheme.matches && !document.documentElement.matches(".printing");
  const ink = getComputedStyle(document.body).color;
  return isDark ? { ink, quiet: "#9aa5b1", grid: "#272d35", paper: "#15181d" } : { ink, quiet: "#59636e", grid: "#edf0f3", paper: "#fff" };
}

export const onThemeChange = (act) => darkScheme.addEventListener("change", act);
