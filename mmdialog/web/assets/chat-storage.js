// Keeps the chat in the browser, apart for each assistant's address. Its words go to localStorage, which is written at
// once and so outlives any navigation. Its files go to IndexedDB, once each. If either is blocked or full, the chat
// goes on from memory.

import { BASE } from "./chat-server.js";

const KEY = `mmdialog ${BASE}`;
const IDLE_MS = 60 * 60 * 1000;
const blobs = new Map();

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open(KEY);
  opening.onupgradeneeded = () => opening.result.createObjectStore("files");
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = reject;
}).catch(() => null);

// The result of the request that `use` makes, or nothing if it fails.
function withFiles(mode, use) {
  const result = (request) => new Promise((resolve) => (request.onsuccess = request.onerror = () => resolve(request.result)));
  return database.then((opened) => result(use(opened.transaction("files", mode).objectStore("files")))).catch(() => undefined);
}

export const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// What stands for a file in a conversation, which is plain JSON.
export function keepFile(blob, name) {
  const id = newId();
  blobs.set(id, blob);
  withFiles("readwrite", (files) => files.put(blob, id));
  return { id, name };
}

export async function blobOf({ id }) {
  if (!blobs.get(id)) blobs.set(id, await withFiles("readonly", (files) => files.get(id)));
  return blobs.get(id);
}

export async function forgetFilesOutside(currentState) {
  const stored = (await withFiles("readonly", (files) => files.getAllKeys())) ?? [];
  const mentioned = JSON.stringify(currentState());
  for (const id of new Set([...stored, ...blobs.keys()])) {
    if (mentioned.includes(id)) continue;
    blobs.delete(id);
    withFiles("readwrite", (files) => files.delete(id));
  }
}

// `assistant` tells this one from another that was served at the same address before.
export function save(assistant, state) {
  try {
    localStorage.setItem(KEY, JSON.stringify({ assistant, time: Date.now(), state }));
  } catch {}
}

export function load(assistant) {
  try {
    const saved = JSON.parse(localStorage.getItem(KEY));
    if (saved.assistant === assistant && Date.now() - saved.time < IDLE_MS) return saved.state;
    localStorage.removeItem(KEY);
  } catch {}
  return null;
}

// Another tab may write, and so may a later page while this one waits behind the Back button.
export function onSavedElsewhere(listener) {
  addEventListener("storage", (event) => event.key === KEY && listener());
  addEventListener("pageshow", (event) => event.persisted && listener());
}
