// The upload page: takes dropped files and folders, and asks for a new preview after each change.

const TYPING_PAUSE_MS = 500;
const form = document.getElementById("upload");
const zone = form.querySelector(".drop");
const picker = form.elements.file;
let paths = [];
let timer;

function preview() {
  clearTimeout(timer);
  if (picker.files.length || form.elements.pasted.value.trim()) htmx.trigger("#preview", "preview");
  else document.getElementById("preview").replaceChildren();
}

async function* filesUnder(entry) {
  if (entry.isFile) {
    yield [entry.fullPath.slice(1), await new Promise((resolve, reject) => entry.file(resolve, reject))];
    return;
  }
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const child of batch) yield* filesUnder(child);
  }
}

zone.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
zone.addEventListener("dragleave", () => zone.classList.remove("over"));
zone.addEventListener("drop", async (event) => {
  zone.classList.remove("over");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  // The browser empties dataTransfer at the first await.
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const dropped = items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  const chosen = new DataTransfer();
  paths = [];
  for (const entry of dropped) {
    for await (const [path, file] of entry instanceof File ? [[entry.name, entry]] : filesUnder(entry)) {
      paths.push(path);
      chosen.items.add(file);
    }
  }
  picker.files = chosen.files;
  preview();
});

form.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  for (const path of paths) ctx.request.body.append("path", path);
});
form.addEventListener("change", ({ target }) => {
  if (target === picker) paths = [];
  // Typed text is previewed as it is typed. Again on leaving the field, it would swap Save away mid-click.
  if (target.matches("select, [type=file], [type=checkbox]")) preview();
});
form.addEventListener("input", ({ target }) => {
  if (target.closest("#preview") || target === picker) return;
  clearTimeout(timer);
  timer = setTimeout(preview, TYPING_PAUSE_MS);
});
