// The conversation lives here: the server keeps none, and is sent the whole of it each time.

import { photoUpload, upload } from "./chat-files.js";
import { chip, clipMessage, make, replyMessage, userMessage, waiting } from "./chat-views.js";

const byId = (id) => document.getElementById(id);
const [log, message] = [byId("log"), byId("message")];
const hasKeyboard = matchMedia("(pointer: fine)").matches;
// `photos` and `clip` wait for the next message; `watched` is the clip that the conversation is about.
const fresh = () => ({ turns: [], photos: [], clip: null, watched: null, streams: {}, busy: false });
let state = fresh();
let about;
let reading = Promise.resolve();

async function ask(address, dialog) {
  const body = dialog && JSON.stringify(dialog);
  if (body?.length > about?.limits.body_bytes) {
    throw new Error("This conversation's files are too large together. Remove one, or start a new conversation.");
  }
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const response = await fetch(address, body && post).catch(() => {
    throw new Error("The server does not answer. Check that it is running, then try again.");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ detail: "The server failed. Its log says why." }));
  throw new Error(problem.detail);
}

function complain(text = "") {
  byId("problem").hidden = !text;
  byId("problem").textContent = text;
}

function namedTexts() {
  const inputs = [...document.querySelectorAll("#fields [type=text]")].filter((input) => input.value.trim());
  return Object.fromEntries(inputs.map((input) => [input.name, input.value]));
}

function dialogOf(turns, clip) {
  return {
    turns: turns.map(({ photos = [], ...turn }) => ({ ...turn, images: photos.map((photo) => photo.data) })),
    texts: namedTexts(),
    streams: Object.fromEntries(Object.entries(state.streams).map(([name, file]) => [name, file.data])),
    clip: clip?.data,
  };
}

// The server knows an upload by its place in the request, and the user knows it by its name.
function withFileNames(text, turns, clip) {
  const places = [[/^clip(?=:)/g, clip], ...Object.entries(state.streams).map(([name, file]) => [`streams.${name}`, file])];
  turns.forEach((turn, row) => turn.photos?.forEach((photo, at) => places.push([`turns.${row}.images.${at}`, photo])));
  return places.reduce((named, [place, file]) => (file ? named.replaceAll(place, () => file.name) : named), text);
}

function obstacle(text) {
  if (!text && !state.photos.length) return state.clip ? "Ask something about the clip." : "Write a message first.";
  if ([...text].length > about.limits.text_characters) {
    return `A message may have at most ${about.limits.text_characters.toLocaleString("en")} characters.`;
  }
  return state.turns.length >= about.limits.turns ? "This conversation is full. Start a new one." : "";
}

async function send() {
  await reading;
  if (state.busy) return;
  const [mine, text, { photos, clip }] = [state, message.value.trim(), state];
  complain(obstacle(text));
  if (obstacle(text)) return;
  const turns = [...mine.turns, { speaker: "user", text, photos }];
  const dialog = dialogOf(turns, clip ?? mine.watched);
  const shown = [...(clip ? [clipMessage(clip)] : []), userMessage(text, photos)];
  const pending = waiting(clip && "Watching the clip");
  Object.assign(mine, { photos: [], clip: null, busy: true });
  message.value = "";
  log.append(...shown, pending);
  draw();
  pending.scrollIntoView({ block: "end" });
  try {
    const reply = await ask("reply", dialog);
    const view = await replyMessage(reply, () => ask("why", dialog));
    if (mine !== state) return; // The user has started again meanwhile.
    mine.turns = [...turns, { speaker: "system", text: reply.text, items: reply.items.map((item) => item.id) }];
    mine.watched = clip ?? mine.watched;
    pending.replaceWith(view);
    byId("grounding").open = false;
    shown.at(-1).scrollIntoView({ block: "start" });
  } catch (error) {
    if (mine !== state) return;
    // What was not answered goes back to the composer, to be mended or sent again.
    for (const element of [...shown, pending]) element.remove();
    message.value = `${text} ${message.value}`.trim();
    Object.assign(mine, { photos: [...photos, ...mine.photos], clip: mine.clip ?? clip });
    complain(withFileNames(error.message, turns, clip ?? mine.watched));
  }
  mine.busy = false;
  draw();
}

// Files are read in order, and a message waits for them.
function attach(files, add) {
  complain();
  for (const file of files) reading = reading.then(() => add(file)).catch((error) => complain(error.message)).then(draw);
  if (hasKeyboard) message.focus();
}

async function addPhoto(file) {
  const most = about.limits.photos_per_turn;
  if (state.photos.length >= most) throw new Error(`A message may have at most ${most} photos.`);
  state.photos.push(await photoUpload(file, about.limits.body_bytes));
}

async function addClip(file) {
  state.clip = await upload(file, about.limits.body_bytes);
}

function addAny(file) {
  const { photos, clips, streams } = about.accepts;
  if (photos && (file.type.startsWith("image/") || /\.hei[cf]$/i.test(file.name) || !clips)) return addPhoto(file);
  if (clips && !file.type.startsWith("image/")) return addClip(file);
  if (clips) throw new Error("This assistant takes clips, not photos.");
  if (streams.length) throw new Error(`This assistant takes features, not raw files. Choose a .npy file for: ${streams.join(", ")}.`);
  throw new Error("This assistant takes no files.");
}

function draw() {
  const removing = (change) => () => (change(), complain(), draw(), message.focus());
  const photos = state.photos.map((photo, row) =>
    chip(photo.name, make("img", { src: photo.url, alt: "" }), removing(() => state.photos.splice(row, 1))),
  );
  const clip = state.clip ? [chip(state.clip.name, null, removing(() => (state.clip = null)))] : [];
  byId("attached").replaceChildren(...photos, ...clip);
  byId("welcome").hidden = log.hasChildNodes();
  byId("send").classList.toggle("ready", !state.busy && Boolean(message.value.trim() || photos.length));
  const given = [...Object.keys(namedTexts()), ...Object.keys(state.streams)];
  byId("given").textContent = given.join(", ") || "nothing given";
  message.style.height = "auto";
  message.style.height = `${message.scrollHeight}px`;
}

function startAgain() {
  for (const each of document.querySelectorAll("[src^='blob:']")) URL.revokeObjectURL(each.src);
  state = fresh();
  log.replaceChildren();
  byId("composer").reset();
  byId("grounding").open = true;
  complain();
  draw();
  if (hasKeyboard) message.focus();
}

function textField(name) {
  const input = make("input", { type: "text", name, dir: "auto", maxLength: about.limits.text_characters, oninput: draw });
  input.onkeydown = (event) => event.key === "Enter" && !event.isComposing && (event.preventDefault(), message.focus());
  return make("label", {}, make("span", {}, name), input);
}

function streamField(name) {
  const input = make("input", { type: "file", name, accept: ".npy" });
  input.onchange = () => {
    delete state.streams[name];
    attach(input.files, async (file) => (state.streams[name] = await upload(file, about.limits.body_bytes)));
    draw();
  };
  return make("label", {}, make("span", {}, name), input);
}

function introduce() {
  const { name, products, examples, accepts: { photos, clips, texts, streams } } = about;
  const features = clips ? [] : streams;
  document.title = `${name} · mmdialog`;
  byId("name").textContent = name;
  byId("facts").textContent = products ? `${products.toLocaleString("en")} products` : "mmdialog";
  byId("greeting").textContent = products ? "What are you looking for?" : streams.length ? "Ask about a video" : "Say something";
  byId("advice").textContent =
    (clips && "Attach a clip, then ask what happens in it.") ||
    (features.length && "This run was trained on ready-made features, so it takes a .npy file for each stream instead of a clip.") ||
    (photos ? "Describe it in your own words, or attach a photo." : "Write in your own words, or try an example.");
  const example = (text) => make("button", { type: "button", className: "outline", dir: "auto", onclick: () => tryOut(text) }, text);
  byId("examples").append(...examples.map(example));
  byId("fields").append(...texts.map(textField), ...features.map(streamField));
  byId("grounding").hidden = !byId("fields").hasChildNodes();
  byId("add-photo").hidden = !photos;
  byId("add-clip").hidden = !clips;
  byId("composer").hidden = false;
}

// An example about a video is left in the composer until there is a video for it to be about.
function tryOut(text) {
  message.value = text;
  const lacking = about.accepts.streams.length && !state.clip && !Object.keys(state.streams).length;
  if (lacking || hasKeyboard) message.focus();
  return lacking ? draw() : send();
}

function listen() {
  byId("composer").onsubmit = (event) => (event.preventDefault(), send());
  byId("new").onclick = startAgain;
  message.oninput = () => (complain(), draw());
  message.onkeydown = (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault(), send();
  };
  for (const [kind, add] of [["photo", addPhoto], ["clip", addClip]]) {
    const input = byId(`${kind}-file`);
    byId(`add-${kind}`).onclick = () => input.click();
    input.onchange = () => (attach([...input.files], add), (input.value = ""));
  }
  const bringsFiles = (event) => event.dataTransfer.types.includes("Files") && event.target.type !== "file";
  document.ondragover = (event) => void (bringsFiles(event) && event.preventDefault());
  document.ondrop = (event) => {
    if (bringsFiles(event)) event.preventDefault(), attach(event.dataTransfer.files, addAny);
  };
  message.onpaste = (event) => {
    const { files, types } = event.clipboardData;
    // An office program puts a picture of copied text beside the text itself.
    if (files.length && !types.includes("text/plain")) event.preventDefault(), attach(files, addAny);
  };
}

try {
  about = await ask("about");
  introduce();
  listen();
  startAgain();
} catch (error) {
  Object.assign(byId("offline"), { hidden: false, textContent: error.message });
}
