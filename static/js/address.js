// The address is the page's state. A control changes the address, and the page then follows it, as it does on Back.

const followers = [];
let lastStep = null;

export const address = () => new URLSearchParams(location.search);
export const isSelector = (name) => name.startsWith("only.");
export const isOfBlock = (name, block) => name.slice(0, name.lastIndexOf(".") + 1) === `${block}.`;
export const onAddress = (follow) => followers.push(follow);

export function remove(query, isUnwanted) {
  for (const name of [...query.keys()].filter(isUnwanted)) query.delete(name);
}

function edited(edit) {
  const url = new URL(location);
  edit(url.searchParams);
  return url;
}

// Changes in a row that name the same `step`, as the keys of a word do, are one step for Back.
export function change(edit, step = null) {
  const url = edited(edit);
  const sorted = (query) => [...query].map((pair) => JSON.stringify(pair)).sort().join();
  if (sorted(url.searchParams) === sorted(address())) return;
  if (step && step === lastStep) history.replaceState(null, "", url);
  else {
    history.replaceState({ scrollY }, "");
    history.pushState(null, "", url);
  }
  lastStep = step;
  followers.forEach((follow) => follow());
}

// For what the page already shows, and is no step.
export const note = (edit) => history.replaceState(history.state, "", edited(edit));

addEventListener("popstate", () => {
  lastStep = null;
  followers.forEach((follow) => follow());
});
