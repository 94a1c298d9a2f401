// Turns the files that a user picks into uploads: { name, data (base64), url (for showing it back) }.

import { heicWithoutMetadata } from "./chat-heic.js";

const JPEG_END = Uint8Array.of(0xff, 0xd9); // Some cameras leave this marker out.
const LARGE_BYTES = 500_000;
const LONGEST_SIDE = 1024;

export async function upload(file, mostBytes, name = file.name) {
  if (!file.size) throw new Error(`${name} is empty.`);
  // Base64 takes four bytes for every three.
  const most = (mostBytes * 3) / 4;
  if (file.size > most) throw new Error(`${name} is too large. A file may have at most ${Math.floor(most / 1e6)} MB.`);
  const address = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error(`${name} cannot be read.`));
    reader.readAsDataURL(file);
  });
  return { name, data: address.slice(address.lastIndexOf(",") + 1), url: URL.createObjectURL(file) };
}

// Only a photo's pixels are sent, since its file may say where it was taken. It travels with every later message,
// so one straight from a camera is scaled down too.
export async function photoUpload(file, mostBytes) {
  const canvas = await drawn(file).catch(() => drawnWithEndMarker(file)).catch(() => null);
  const type = file.type === "image/png" && file.size <= LARGE_BYTES ? "image/png" : "image/jpeg";
  const sent = canvas ? new Promise((resolve) => canvas.toBlob(resolve, type, 0.92)) : converted(file, mostBytes);
  return upload(await sent, mostBytes, file.name);
}

// Given the marker, a decoder fills in whatever is missing. In a whole picture, bytes before it change nothing.
async function drawnWithEndMarker(file) {
  const filler = new Uint8Array(2100).fill(0x55);
  const [plain, filled] = await Promise.all([[], [filler]].map((more) => drawn(new Blob([file, ...more, JPEG_END]))));
  return plain.toDataURL() === filled.toDataURL() ? plain : null;
}

// Most browsers cannot open an iPhone's HEIC, so the server does.
async function converted(file, mostBytes) {
  const heic = await heicWithoutMetadata(file).catch(() => null);
  if (heic) {
    const { data, url } = await upload(heic, mostBytes, file.name);
    URL.revokeObjectURL(url);
    const body = JSON.stringify({ turns: [{ speaker: "user", images: [data] }] });
    const post = { method: "POST", headers: { "Content-Type": "application/json" }, body };
    const response = await fetch("jpeg", post).catch(() => null);
    if (response?.ok) return response.blob();
    if (response?.status !== 422) throw new Error(`The server did not take ${file.name}. Try again.`);
  }
  throw new Error(`${file.name} is not a photo that this browser can open. Try a JPEG or a PNG.`);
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
