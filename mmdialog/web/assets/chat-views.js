// The messages, cards and chips that the chat draws.

import { button, make, unseen, words } from "./chat-dom.js";
import { BASE } from "./chat-server.js";
import { blobOf } from "./chat-storage.js";

const PHOTO_WAIT_MS = 300;
const THUMBNAIL_HEIGHT = 224;
const LONG_WAIT_MS = 5000;

export function productPhoto(id) {
  const photo = make("img", { alt: "", src: new URL(`photo?id=${encodeURIComponent(id)}`, BASE) });
  photo.onerror = () => photo.remove();
  return photo;
}

// A canvas, because a shop's Content Security Policy may forbid an <img> with a blob: address.
export function thumbnail(photo) {
  const canvas = make("canvas", { role: "img", ariaLabel: photo.name, width: THUMBNAIL_HEIGHT, height: THUMBNAIL_HEIGHT });
  const paint = (bitmap) => {
    canvas.width = bitmap.width;
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
  };
  blobOf(photo)
    .then((blob) => createImageBitmap(blob, { resizeHeight: THUMBNAIL_HEIGHT, resizeQuality: "high" }))
    .then(paint, () => canvas.replaceWith(words("span", "quiet", `${photo.name} could not be kept.`)));
  return canvas;
}

function player(clip) {
  const video = make("video", { controls: true, playsInline: true, preload: "metadata", ariaLabel: clip.name });
  video.onerror = () => video.remove(); // The server decodes more formats than a browser plays.
  blobOf(clip).then((blob) => (blob ? (video.src = URL.createObjectURL(blob)) : video.remove()));
  return video;
}

export function chip(name, preview, remove) {
  const cross = remove && make("button", { type: "button", ariaLabel: `Remove ${name}`, onclick: remove }, "×");
  return make("span", { className: "chip", title: name }, preview, words("span", "", name), cross);
}

export function userMessage({ text, photos, clip }) {
  const row = photos.length && make("div", { className: "photos" }, ...photos.map(thumbnail));
  const watched = clip ? [player(clip), words("p", "quiet", clip.name)] : [];
  return make("article", { className: "user" }, unseen("You:"), ...watched, row, words("p", "bubble", text));
}

export const dots = () => make("span", { className: "dots" }, make("i"), make("i"), make("i"), unseen("Waiting"));

// A long wait says how far the upload is, and can be stopped. A reply that is being written shows here.
export function waiting(doing, stop) {
  const status = make("span", { className: "quiet", ariaLive: "off" }, doing);
  const more = make("span", { className: "more", hidden: true }, status, button("Stop", stop, "link"));
  setTimeout(() => (more.hidden = false), LONG_WAIT_MS);
  const onProgress = (share) => (status.textContent = share < 1 ? `Sending: ${Math.floor(100 * share)}%` : doing);
  const view = make("article", { className: "waiting" }, dots(), more);
  // A screen reader gets the finished reply, and not every draft of it.
  const draft = make("p", { className: "bubble", dir: "auto", ariaHidden: "true" });
  const onText = (text) => {
    if (!draft.isConnected) view.prepend(draft), view.classList.add("writing"), status.remove(), (more.hidden = false);
    draft.textContent = text;
  };
  return { view, onProgress, onText };
}

// In the widget, the shop's own pages open in place, where the conversation follows.
function linkTo(address, embedded) {
  if (!/^https?:\/\//i.test(address ?? "")) return null;
  const inPlace = embedded && make("a", { href: address }).origin === location.origin;
  return inPlace ? { href: address } : { href: address, target: "_blank", rel: "noopener noreferrer" };
}

// A line may break between words, and between the two prices of a range. A long amount is made smaller to fit.
function price(text) {
  const parts = text.split(/(?<=\D\s)(?=\D)|(?<=\s[-–—]\s)/).map((part) => make("span", {}, part));
  for (const part of parts) part.style.setProperty("--characters", part.textContent.length);
  return make("span", { className: "price", dir: "auto" }, ...parts);
}

function card(item, position, embedded) {
  const [link, title] = [linkTo(item.link, embedded), item.title || item.id];
  const foot = make("span", { className: "foot" }, item.price && price(item.price), link && make("span", { className: "go" }, "View"));
  const number = make("span", { className: "number" }, String(position + 1));
  const parts = [productPhoto(item.id), number, words("span", "title", title), words("span", "variant", item.variant), foot];
  return make("li", {}, make(link ? "a" : "div", { className: "card", title, ...link }, ...parts));
}

export function replyMessage({ text, items, notes = [] }, why, embedded) {
  const said = text || items.length ? words("p", "bubble", text) : words("p", "quiet", "I have no reply to that. Try other words.");
  const cards = items.length && make("ol", { className: "cards" }, ...items.map((item, row) => card(item, row, embedded)));
  // The row scrolls, and with no link in it the keyboard has no other way there.
  if (cards && !cards.querySelector("a")) Object.assign(cards, { tabIndex: 0, ariaLabel: "Products" });
  const noted = notes.map((note) => words("p", "quiet note", note));
  return make("article", { className: "system" }, unseen("Assistant:"), said, cards, ...noted, why);
}

// A card without a photo is shorter, and the page would jump if it learnt that only after showing it.
export function photosLoaded(view) {
  const photos = Promise.allSettled([...view.querySelectorAll("img")].map((photo) => photo.decode()));
  return Promise.race([photos, new Promise((resolve) => setTimeout(resolve, PHOTO_WAIT_MS))]);
}
