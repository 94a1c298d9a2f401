// Turns the files that a user picks into uploads: { name, data (base64), url (for showing it back) }.

const SENT_AS_IS = ["image/jpeg", "image/png", "image/webp", "image/gif"];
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

// A photo travels with every later message, so one straight from a camera is scaled down first.
export async function photoUpload(file, mostBytes) {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error(`${file.name} is not a photo that this browser can open. Try a JPEG or a PNG.`);
  });
  const small = file.size <= LARGE_BYTES && SENT_AS_IS.includes(file.type);
  const sent = small ? file : await scaledDown(bitmap);
  bitmap.close();
  return upload(sent, mostBytes, file.name);
}

function scaledDown(bitmap) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.92));
}
