// The upload page: takes dropped or picked files and folders, and asks for a new preview after each change.

const TYPING_PAUSE_MS = 500;
const MIB = 2 ** 20;
const MOST_BYTES_SENT_UNASKED = MIB;
const MOST_FILES_SENT_UNASKED = 50;
const HEADER_BYTES = 300; // of a file's two parts in the request, without its path
const form = document.getElementById("upload");
const zone = form.querySelector(".drop");
const [shown, chosen, stale, tooLarge] = ["preview", "chosen", "stale", "too-large"].map((id) => document.getElementById(id));
let files = []; // each as [path, File]
let timer;
let guessedName = "";

const isVersionControl = (path) => /(^|\/)\.(git|hg|svn)(\/|$)/.test(path);
const sizeInWords = (bytes) => (bytes < MIB ? `${Math.ceil(bytes / 1024)} kB` : `${Math.ceil(bytes / MIB).toLocaleString("en")} MB`);
// The folder's name, or the file's without its ending.
const nameAfter = (path) => path.replace(/\/.*|(\.tar)?\.\w+$/, "").replace(/[^\w.-]+/g, "-").replace(/^\W+/, "").slice(0, 80);
const requestBytes = () => files.reduce((sum, [path, file]) => sum + file.size + HEADER_BYTES + 2 * path.length, form.elements.pasted.value.length);

function overLimit() {
  const [mostBytes, mostFiles] = [Number(zone.dataset.mostBytes), Number(zone.dataset.mostFiles)];
  if (files.length > mostFiles) return `${files.length.toLocaleString("en")} files, and this page takes ${mostFiles.toLocaleString("en")}`;
  return requestBytes() > mostBytes ? `${sizeInWords(requestBytes())}, and this page takes ${sizeInWords(mostBytes)}` : "";
}

function clearPreview() {
  htmx.trigger(shown, "htmx:abort");
  shown.replaceChildren();
}

function preview() {
  clearTimeout(timer);
  const over = overLimit();
  const { project, dataset } = form.elements;
  stale.hidden = true;
  tooLarge.hidden = !over;
  tooLarge.textContent = over && `This is ${over}. Nothing was sent. Send it with: benchsite upload ${project.value || "PROJECT"}/${dataset.value || "DATASET"} FOLDER`;
  if (!over && (files.length || form.elements.pasted.value.trim())) htmx.trigger(shown, "preview");
  else clearPreview();
}

// Each preview sends the files, so a large folder waits to be asked.
function changed(pause) {
  clearTimeout(timer);
  const isLarge = requestBytes() > MOST_BYTES_SENT_UNASKED || files.length > MOST_FILES_SENT_UNASKED;
  if (isLarge && files.length && !overLimit()) stale.hidden = false;
  else timer = setTimeout(preview, pause);
}

function choose(found) {
  files = found.filter(([path]) => !isVersionControl(path));
  const tops = [...new Set(files.map(([path]) => path.split("/")[0]))];
  const size = sizeInWords(files.reduce((sum, [, file]) => sum + file.size, 0));
  chosen.hidden = !files.length;
  chosen.firstElementChild.value = `${tops.slice(0, 3).join(", ")}${tops.length > 3 ? ", …" : ""}: ${files.length.toLocaleString("en")} file${files.length > 1 ? "s" : ""}, ${size}`;
  const { dataset } = form.elements;
  if (!dataset.value || dataset.value === guessedName) dataset.value = guessedName = tops.length === 1 ? nameAfter(files[0][0]) : "";
  clearPreview(); // its choices were about other files
  preview();
}

async function* filesUnder(entry) {
  if (isVersionControl(entry.fullPath)) return;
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
  const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  // Chromium calls the second `run.log` of a drop `run (1).log`.
  const names = new Set(dropped.map(([, file]) => file?.name));
  const trueName = ({ name }) => [name.replace(/ \(\d+\)/, ""), name].find((each) => names.has(each));
  const found = [];
  for (const [entry, file] of dropped) {
    for await (const pair of entry?.isDirectory ? filesUnder(entry) : [[trueName(file), file]]) found.push(pair);
  }
  choose(found);
});

form.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  for (const [path, file] of files) {
    ctx.request.body.append("file", file);
    ctx.request.body.append("path", path);
  }
});
form.addEventListener("submit", () => clearTimeout(timer), true);
form.addEventListener("click", ({ target }) => {
  if (target.dataset.picks) document.getElementById(target.dataset.picks).click();
  if (target.matches("#chosen button")) choose([]);
  if (target.matches("#stale button")) preview();
});
form.addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  choose([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
  target.value = ""; // or picking the file again, once it is corrected, would be no change
});
form.addEventListener("input", ({ target }) => {
  if (target.type === "file") return;
  const choice = target.closest("[data-chooses]")?.dataset.chooses;
  if (choice) form.querySelector(`[name=choice][value=${choice}]`).checked = true;
  changed(target.matches("select, [type=checkbox], [type=radio]") ? 0 : TYPING_PAUSE_MS);
});
// A new preview leaves open what the reader has opened.
form.addEventListener("htmx:before:morph:attr", (event) => event.detail.attrName === "open" && event.preventDefault());
// After Back, the browser puts the pasted text in again.
addEventListener("pageshow", () => setTimeout(preview));
