// Prepares the files that a user picks for sending. A photo or a clip may say where it was taken, which is left out.

import { clipWithoutMetadata, heicWithoutMetadata, jpegWithExif, webpApartFromExif } from "./chat-metadata.js";
import { ask } from "./chat-server.js";

const JPEG_END = Uint8Array.of(0xff, 0xd9); // Some cameras leave this marker out.
const LARGE_BYTES = 500_000;
const LONGEST_SIDE = 1024;

export function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

async function bytesOf(file, limits) {
  if (!file.size) throw new Error(`${file.name} is empty.`);
  // Base64 takes four bytes for every three.
  const most = (limits.body_bytes * 3) / 4;
  if (file.size > most) throw new Error(`${file.name} is too large. A file may have at most ${Math.floor(most / 1e6)} MB.`);
  const content = await file.arrayBuffer().catch(() => Promise.reject(new Error(`${file.name} cannot be read.`)));
  return new Uint8Array(content);
}

export const preparedStream = async (file, limits) => new Blob([await bytesOf(file, limits)]);
export const preparedClip = async (file, limits) => new Blob([clipWithoutMetadata(await bytesOf(file, limits))], { type: file.type });

// Only a photo's pixels are sent. It travels with every later message, so one straight from a camera is scaled down too.
export async function preparedPhoto(file, limits) {
  const canvas = await drawnUpright(file).catch(() => drawnWithEndMarker(file)).catch(() => null);
  const type = file.type === "image/png" && file.size <= LARGE_BYTES ? "image/png" : "image/jpeg";
  return canvas ? blobFrom(canvas, type) : converted(file, limits);
}

const blobFrom = (canvas, type) => new Promise((resolve) => canvas.toBlob(resolve, type, 0.92));

// Chromium ignores the orientation in a WebP's Exif. Every browser obeys it in a JPEG's.
async function drawnUpright(file) {
  const { picture, exif } = await webpApartFromExif(file);
  const canvas = await drawn(picture);
  return exif ? drawn(jpegWithExif(await blobFrom(canvas, "image/jpeg"), exif)) : canvas;
}

// Given the marker, a decoder fills in whatever is missing. In a whole picture, bytes before it change nothing.
async function drawnWithEndMarker(file) {
  const filler = new Uint8Array(2100).fill(0x55);
  const [plain, filled] = await Promise.all([[], [filler]].map((more) => drawn(new Blob([file, ...more, JPEG_END]))));
  return plain.toDataURL() === filled.toDataURL() ? plain : null;
}

// Most browsers cannot open an iPhone's HEIC, so the server does.
async function converted(file, limits) {
  const unknown = new Error(`${file.name} is not a photo that this browser can open. Try a JPEG or a PNG.`);
  const bytes = await bytesOf(file, limits);
  try {
    const images = [await base64Of(new Blob([heicWithoutMetadata(bytes)]))];
    return await ask("jpeg", { turns: [{ speaker: "user", images }] }, { responseType: "blob" });
  } catch (error) {
    throw [undefined, 422].includes(error.status) ? unknown : new Error(`${file.name} was not attached. ${error.message}`);
  }
}

async function drawn(file) {
  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return canvas;
}
