// Who the page was made for, the headers that say so, and the drafts that this tab keeps for them.

const SIGNED_OUT = "benchsite signed out";
const meta = (name) => document.querySelector(`meta[name=${name}]`).content;
const prefix = `draft ${meta("user")} `;

// Signing in changes the token, perhaps in another tab, so the page's own may be stale.
export const csrfToken = () => /(?:^|; )csrftoken=(\w+)/.exec(document.cookie)?.[1] ?? meta("csrf-token");

export const sessionHeaders = () => ({ "HX-Request": "true", "X-CSRFToken": csrfToken(), "Benchsite-User": meta("user") });

// Storage that is blocked or full must not stop anyone from reading or writing.
function stored(use) {
  try {
    return use();
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

// Each tab has its own sessionStorage, so a mark in localStorage tells them all of a sign-out.
function clearIfSignedOut() {
  const mark = localStorage.getItem(SIGNED_OUT) ?? "";
  if (sessionStorage.getItem(SIGNED_OUT) === mark) return;
  for (const key of Object.keys(sessionStorage)) if (key.startsWith("draft ")) sessionStorage.removeItem(key);
  sessionStorage.setItem(SIGNED_OUT, mark);
}

export function forgetAllDrafts() {
  stored(() => localStorage.setItem(SIGNED_OUT, Date.now()));
  stored(clearIfSignedOut);
}

export const readDraft = (name) => stored(() => JSON.parse(sessionStorage.getItem(prefix + name)));

// No draft removes it.
export function writeDraft(name, draft) {
  stored(() => (draft ? sessionStorage.setItem(prefix + name, JSON.stringify(draft)) : sessionStorage.removeItem(prefix + name)));
}

stored(clearIfSignedOut);
for (const type of ["storage", "pageshow"]) addEventListener(type, () => stored(clearIfSignedOut));
