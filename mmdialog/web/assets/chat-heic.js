// Blanks the metadata in a HEIC file (ISO/IEC 23008-12). Exif and XMP are items, which the `iinf` box names and the
// `iloc` box locates. The orientation is a property of the picture, so it stays.

const PICTURE_ITEMS = ["hvc1", "av01", "grid", "iden", "iovl", "tmap"];

// Throws on any other kind of file.
export async function heicWithoutMetadata(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  let at = 0;
  const skip = (count) => {
    if (at + count > bytes.length) throw new RangeError("The file ends early.");
    return (at += count);
  };
  const take = (count) => bytes.subarray(at, skip(count));
  const number = (count) => take(count).reduce((sum, byte) => sum * 256 + byte, 0);
  const name = () => String.fromCharCode(...take(4));
  const version = () => take(4)[0];

  function boxesUntil(end) {
    const boxes = [];
    while (at < end) {
      const [from, stated, type] = [at, number(4), name()];
      const size = stated === 1 ? number(8) : stated || end - from;
      if (from + size < at) throw new RangeError("A box is shorter than its header.");
      boxes.push({ type, start: at, end: (at = from + size) });
    }
    return boxes;
  }

  function enter(boxes, type) {
    const box = boxes.find((each) => each.type === type);
    at = box.start;
    return box;
  }

  const meta = enter(boxesUntil(bytes.length), "meta");
  version();
  const parts = boxesUntil(meta.end);

  const metadata = new Set();
  const items = enter(parts, "iinf");
  skip(version() ? 4 : 2);
  for (const item of boxesUntil(items.end)) {
    at = item.start;
    const id = number(version() > 2 ? 4 : 2);
    skip(2);
    if (PICTURE_ITEMS.includes(name())) continue;
    metadata.add(id);
    bytes.set(new TextEncoder().encode("skip"), at - 4); // So that no decoder looks for Exif in the blanks.
  }

  enter(parts, "iloc");
  const [layout, first, second] = [version(), number(1), number(1)];
  const [offsetSize, lengthSize, baseSize, indexSize] = [first >> 4, first & 15, second >> 4, layout ? second & 15 : 0];
  const idSize = layout < 2 ? 2 : 4;
  for (let left = number(idSize); left > 0; left--) {
    const id = number(idSize);
    const origin = layout && number(2) & 15 ? parts.find((each) => each.type === "idat").start : 0;
    skip(2);
    const base = origin + number(baseSize);
    for (let extents = number(2); extents > 0; extents--) {
      skip(indexSize);
      const [start, length] = [base + number(offsetSize), number(lengthSize)];
      if (metadata.has(id)) bytes.fill(0, start, start + length);
    }
  }
  return new Blob([bytes]);
}
