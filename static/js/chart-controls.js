// A figure's one legend, its switches and its zoom, as buttons, so that a keyboard can work them.

import { canBeLog, hasBars, seriesKey, valueSide } from "./chart-choices.js";
import { lookOf } from "./chart-colors.js";

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), className && { className });
  made.append(...children);
  return made;
}

function button(text, onclick, states) {
  const made = Object.assign(element("button", "", text), { type: "button", onclick });
  // Not `disabled`, which would take the focus away from a button that has just been pressed.
  for (const [name, value] of Object.entries(states)) made.setAttribute(`aria-${name}`, value);
  return made;
}

function legend(figure, charts) {
  const named = new Map(charts.flatMap(({ series }) => series.filter(({ name }) => name).map((each) => [seriesKey(each), each])));
  return [...named].map(([key, { name, whole, color, hidden }]) => {
    const toggle = () => figure.choose({ hidden: figure.choices.hidden.symmetricDifference(new Set([key])) });
    const entry = button(name, toggle, { pressed: !hidden, label: whole });
    const { hue, shape } = lookOf(color);
    Object.assign(entry, { className: `series ${hasBars(charts[0]) ? "rect" : shape}`, title: whole });
    entry.style.setProperty("--series", hue);
    entry.onpointerenter = ({ pointerType }) => pointerType === "mouse" && !hidden && figure.pointAt(key);
    entry.onpointerleave = () => figure.pointAt();
    return entry;
  });
}

const scalesOf = (charts) => charts.map((chart) => chart[valueSide(chart)]);
const shareScales = (charts) => charts.length < 2 || scalesOf(charts).every(({ common, shared }) => shared || !common);

function notes(charts) {
  if (!charts.length) return ["Nothing in this chart has the chosen values."];
  return [...new Set(charts.flatMap((chart) => [...chart.notes, ...chart.key])), ...(shareScales(charts) ? [] : ["Each panel has a scale of its own."])];
}

function switches(figure, charts) {
  const scales = scalesOf(charts);
  const [isLog, isShared] = [scales.some(({ log }) => log), shareScales(charts)];
  return [
    charts.length > 1 && scales.some(({ common }) => common) && button("Same scale", () => figure.choose({ shared: !isShared }), { pressed: isShared }),
    charts.some(canBeLog) && button("Log scale", () => figure.choose({ log: !isLog }), { pressed: isLog }),
  ].filter(Boolean);
}

function zoomButtons(zoom) {
  if (!zoom.isPossible) return [];
  const { earlier, later } = zoom.canGo;
  return [
    button("Zoom in", () => zoom.step(0.25, 0.5), {}),
    button("Earlier", () => zoom.step(-0.5, 1), { disabled: !earlier }),
    button("Later", () => zoom.step(0.5, 1), { disabled: !later }),
    button("Show all", () => zoom.show(), { disabled: !earlier && !later }),
  ];
}

export function showControls(figure, charts) {
  const bar = figure.element.querySelector(".chart-controls") ?? element("div", "chart-controls");
  const focused = bar.contains(document.activeElement) ? document.activeElement.ariaLabel ?? document.activeElement.textContent : null;
  const tools = element("span", "", ...zoomButtons(figure.zoom), ...switches(figure, charts));
  bar.replaceChildren(...legend(figure, charts), ...notes(charts).map((note) => element("small", "", note)), tools);
  if (!bar.isConnected) figure.element.prepend(bar);
  [...bar.querySelectorAll("button")].find((each) => (each.ariaLabel ?? each.textContent) === focused)?.focus({ preventScroll: true });
}
