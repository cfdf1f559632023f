// Narrows the tables of an exported HTML file, which hold every cell, by hiding what is not picked.

function unpickedCells(figure, picks) {
  const cells = JSON.parse(figure.querySelector("figcaption script").textContent);
  const names = Object.keys(picks).filter((name) => Object.hasOwn(cells, name));
  const ids = names.flatMap((name) => Object.entries(cells[name]).flatMap(([value, own]) => (picks[name].includes(value) ? [] : own)));
  return { names, unpicked: new Set(ids.map(String)) };
}

// Returns whether any of the table is left.
function narrowTable(table, unpicked) {
  const rows = [...table.tBodies].flatMap((body) => [...body.rows]);
  const keptIn = (row) => [...row.cells].filter(({ dataset: { cell } }) => cell && !unpicked.has(cell));
  const kept = new Map(rows.map((row) => [row, keptIn(row)]));
  const plain = rows.filter((row) => !row.matches(".summary"));
  const isEmptied = plain.length > 0 && !plain.some((row) => kept.get(row).length);
  table.classList.toggle("narrowed", plain.some((row) => !kept.get(row).length));
  const columns = new Set([...kept.values()].flat().map((cell) => cell.cellIndex));
  for (const cell of rows[0].querySelectorAll(".label")) columns.add(cell.cellIndex);
  for (const row of rows) {
    row.hidden = !kept.get(row).length;
    for (const cell of row.cells) cell.hidden = unpicked.size > 0 && !columns.has(cell.cellIndex);
  }
  for (const row of table.tHead.rows) {
    let start = 0;
    for (const cell of row.cells) {
      const span = Number((cell.dataset.span ??= cell.colSpan));
      const left = unpicked.size ? Array.from({ length: span }, (_, index) => start + index).filter((index) => columns.has(index)).length : span;
      Object.assign(cell, { hidden: !left, colSpan: left || 1 });
      start += span;
    }
  }
  return !isEmptied && rows.some((row) => !row.hidden);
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
