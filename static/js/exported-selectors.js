// Narrows the tables of an exported HTML file, which hold every cell, by taking out what is not picked.

const wholeTables = new WeakMap();

function unpickedCells(figure, picks) {
  const cells = JSON.parse(figure.querySelector("figcaption script").textContent);
  const names = Object.keys(picks).filter((name) => Object.hasOwn(cells, name));
  const ids = names.flatMap((name) => Object.entries(cells[name]).flatMap(([value, own]) => (picks[name].includes(value) ? [] : own)));
  return { names, unpicked: new Set(ids.map(String)) };
}

// Returns whether any of the table is left. Hidden cells would be in the way of the keyboard and of printing.
function narrowTable(table, unpicked) {
  if (wholeTables.has(table)) table.replaceChildren(...wholeTables.get(table).cloneNode(true).children);
  table.classList.remove("narrowed");
  if (!unpicked.size) return true;
  if (!wholeTables.has(table)) wholeTables.set(table, table.cloneNode(true));
  const rows = [...table.tBodies].flatMap((body) => [...body.rows]);
  const kept = new Map(rows.map((row) => [row, [...row.cells].filter(({ dataset: { cell } }) => cell && !unpicked.has(cell))]));
  const columns = new Set([...rows[0].querySelectorAll(".label"), ...[...kept.values()].flat()].map((cell) => cell.cellIndex));
  for (const row of [...table.rows]) {
    if (kept.get(row)?.length === 0) row.remove();
    else keepColumns(row, columns);
  }
  const plain = rows.filter((row) => !row.matches(".summary"));
  table.classList.toggle("narrowed", plain.some((row) => !row.isConnected) && !/ of all/.test(table.querySelector(".summary")?.textContent));
  return (plain.length ? plain : rows).some((row) => row.isConnected);
}

function keepColumns(row, columns) {
  let next = 0;
  for (const cell of [...row.cells]) {
    const left = Array.from({ length: cell.colSpan }, () => next++).filter((column) => columns.has(column)).length;
    if (!left) cell.remove();
    else if (left < cell.colSpan) cell.colSpan = left;
  }
}

export function narrowTables(picks) {
  for (const line of document.querySelectorAll(".narrowing")) {
    const figure = line.closest("figure");
    const { names, unpicked } = unpickedCells(figure, picks);
    const panels = [...figure.querySelectorAll(".panel")];
    for (const panel of panels) panel.hidden = !narrowTable(panel.querySelector("table"), unpicked);
    const remark = panels.length && panels.every((panel) => panel.hidden) ? "No row is left in this view." : line.dataset.remark;
    line.hidden = !names.length;
    line.textContent = `Only ${names.map((name) => `${name} ${picks[name].join(", ")}`).join("; only ")}. ${remark}`;
  }
}
