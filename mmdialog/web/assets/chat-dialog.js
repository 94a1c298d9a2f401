// Turns a conversation into the dialog that the API takes. The server keeps none, and is sent all of it each time.
//
// An exchange is { message: { id, text, photos, clip }, grounding: { texts, streams, clip, example }, skipped, reply }.
// `skipped` counts the oldest exchanges that were left out of its dialog to fit the server's limits.

import { base64Of } from "./chat-files.js";
import { ask, Failure, tooLarge } from "./chat-server.js";
import { blobOf } from "./chat-storage.js";

// The exchange, with its reply.
export async function answered(earlier, exchange, limits, options) {
  let skipped = earlier.at(-1)?.skipped ?? 0;
  while (skipped < earlier.length && exceeds([...earlier.slice(skipped), exchange], limits)) skipped++;
  for (;;) {
    try {
      const reply = await askAbout("reply", earlier, { ...exchange, skipped }, limits, options);
      return { ...exchange, skipped, reply };
    } catch (error) {
      // Photos travel with every later message, and a proxy may take less than the server says that it does.
      const oldestPhoto = earlier.findIndex(({ message }, row) => row >= skipped && message.photos.length);
      if (error.status !== 413 || oldestPhoto < 0) throw error;
      skipped = oldestPhoto + 1;
    }
  }
}

function exceeds(exchanges, limits) {
  const photos = exchanges.flatMap(({ message }) => message.photos);
  const items = exchanges.flatMap(({ reply }) => reply?.items ?? []);
  return 2 * exchanges.length - 1 > limits.turns || photos.length > limits.photos || items.length > limits.items;
}

export async function askAbout(address, earlier, exchange, limits, options) {
  const read = earlier.slice(exchange.skipped);
  const dialog = await dialogOf(read, exchange, limits);
  if (new Blob([JSON.stringify(dialog)]).size > limits.body_bytes) throw tooLarge();
  try {
    return await ask(address, dialog, options);
  } catch (error) {
    throw error.status === 422 ? new Failure(withFileNames(error.message, [...read, exchange]), 422) : error;
  }
}

async function dialogOf(earlier, { message, grounding: { texts, streams, clip, example } }, limits) {
  const turns = [];
  for (const { message: { text, photos }, reply } of earlier) {
    // The conversation can go on without an old photo that the browser had no room to keep.
    const images = (await Promise.allSettled(photos.map(encoded))).flatMap((each) => each.value ?? []);
    const items = reply.items.slice(0, limits.items_per_turn).map((item) => item.id);
    turns.push({ speaker: "user", text, images });
    turns.push({ speaker: "system", text: [...reply.text].slice(0, limits.text_characters).join(""), items });
  }
  turns.push({ speaker: "user", text: message.text, images: await Promise.all(message.photos.map(encoded)) });
  const named = await Promise.all(Object.entries(streams).map(async ([name, file]) => [name, await encoded(file)]));
  return { turns, texts, streams: Object.fromEntries(named), clip: clip ? await encoded(clip) : undefined, example: example?.index };
}

async function encoded(file) {
  try {
    return await base64Of(await blobOf(file));
  } catch {
    throw new Failure(`This browser could not keep ${file.name}. Attach it again.`, 422);
  }
}

// The server knows an upload by its place in the request, and the user knows it by its name.
function withFileNames(text, exchanges) {
  const { clip, streams } = exchanges.at(-1).grounding;
  const places = [[/^clip(?=:)/g, clip], ...Object.entries(streams).map(([name, file]) => [`streams.${name}`, file])];
  exchanges.forEach(({ message }, row) => message.photos.forEach((photo, at) => places.push([`turns.${2 * row}.images.${at}`, photo])));
  return places.reduce((named, [place, file]) => (file ? named.replaceAll(place, () => file.name) : named), text);
}
