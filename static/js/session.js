// Who the page was made for, the headers that say so, and the drafts that this tab keeps for them.

const SIGNED_OUT = "benchsite signed out";
const meta = (name) => document.querySelector(`meta[name=${name}]`).content;
const prefix = `draft ${meta("user")} `;

// Any page with a form sets the cookie. Signing in changes it, perhaps in another tab, so a form's own may be stale.
export const csrfToken = () => /(?:^|; )csrftoken=(\w+)/.exec(document.cookie)?.[1] ?? "";

export const sessionHeaders = () => ({ "HX-Request": "true", "X-CSRFToken": csrfToken(), "Benchsite-User": meta("user") });

// Storage that is blocked or full must not stop anyone from reading or writing.
export function stored(use) {
  try {
    return use();
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

const draftKeys = (storage) => Object.keys(storage).filter((key) => key.startsWith("draft "));
const copiesOf = (key) => draftKeys(localStorage).filter((each) => each.startsWith(`${key}\n`));

// Each tab has its own sessionStorage, so a mark in localStorage tells them all of a sign-out.
function clearIfSignedOut() {
  const mark = localStorage.getItem(SIGNED_OUT) ?? "";
  if (sessionStorage.getItem(SIGNED_OUT) === mark) return;
  for (const key of draftKeys(sessionStorage)) sessionStorage.removeItem(key);
  sessionStorage.setItem(SIGNED_OUT, mark);
}

// The tab may be closing, so it leaves copies for the next one that shows the same page.
function leaveCopies() {
  clearIfSignedOut();
  for (const key of draftKeys(sessionStorage)) localStorage.setItem(`${key}\n${Math.random()}`, sessionStorage.getItem(key));
}

function takeCopiesBack() {
  clearIfSignedOut();
  for (const key of draftKeys(sessionStorage)) {
    for (const copy of copiesOf(key)) if (localStorage.getItem(copy) === sessionStorage.getItem(key)) localStorage.removeItem(copy);
  }
}

export function forgetAllDrafts() {
  stored(() => draftKeys(localStorage).forEach((key) => localStorage.removeItem(key)));
  stored(() => localStorage.setItem(SIGNED_OUT, Date.now()));
  stored(clearIfSignedOut);
}

export const readDraft = (name) => stored(() => JSON.parse(sessionStorage.getItem(prefix + name)));

// As a page opens: this tab's own draft, or else one that a closed tab left.
export function resumeDraft(name) {
  stored(() => {
    const [copy] = copiesOf(prefix + name);
    if (!copy || readDraft(name)) return;
    sessionStorage.setItem(prefix + name, localStorage.getItem(copy));
    localStorage.removeItem(copy);
  });
  return readDraft(name);
}

// No draft removes it.
export function writeDraft(name, draft) {
  stored(() => (draft ? sessionStorage.setItem(prefix + name, JSON.stringify(draft)) : sessionStorage.removeItem(prefix + name)));
}

stored(takeCopiesBack);
addEventListener("pageshow", () => stored(takeCopiesBack));
addEventListener("pagehide", () => stored(leaveCopies));
addEventListener("storage", () => stored(clearIfSignedOut));
