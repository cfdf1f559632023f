// On an overview, the link to the dataset's `#paths` opens that form under its paragraph.

document.addEventListener("click", (event) => {
  const link = event.target.closest("#article a[href$='#paths']");
  if (link?.origin !== location.origin || !/^\/projects\/[^/]+\/datasets\/[^/]+$/.test(link.pathname)) return;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (event.detail > 1) return;
  const open = document.getElementById("paths");
  if (open) return open.remove();
  const place = Object.assign(document.createElement("div"), { id: "paths", className: "notice", textContent: "Loading…" });
  (link.closest("p") ?? link).after(place);
  htmx.ajax("GET", `${link.pathname}/paths`, { source: place, target: place });
});
