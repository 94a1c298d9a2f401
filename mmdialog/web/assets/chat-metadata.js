// Finds and blanks the metadata in files. Blanking moves no byte, so the offsets inside a file stay right.

const PICTURE_ITEMS = ["hvc1", "av01", "grid", "iden", "iovl", "tmap"];
const MOVIE_STARTS = ["ftyp", "moov", "mdat", "wide", "free", "skip"];
// User data, keyed metadata, XMP and makers' own boxes, Samsung's trailer, and what an editor left behind.
const METADATA_BOXES = ["udta", "meta", "uuid", "sefd", "free", "skip"];
const LONGEST_EXIF = 65_000;

const ascii = (text) => new TextEncoder().encode(text);

class Reader {
  at = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  take(count) {
    if (this.at + count > this.bytes.length) throw new RangeError("The file ends early.");
    return this.bytes.subarray(this.at, (this.at += count));
  }

  number = (count) => this.take(count).reduce((sum, byte) => sum * 256 + byte, 0);
  name = () => String.fromCharCode(...this.take(4));
  version = () => this.take(4)[0];

  // The boxes (ISO/IEC 14496-12) from here on, up to the first that is not whole.
  boxesUntil(end) {
    const boxes = [];
    while (this.at + 8 <= end) {
      const [from, stated, type] = [this.at, this.number(4), this.name()];
      const size = stated === 1 && this.at + 8 <= end ? this.number(8) : stated || end - from;
      if (from + size < this.at || from + size > end) break;
      boxes.push({ type, from, start: this.at, end: (this.at = from + size) });
    }
    return boxes;
  }

  enter(box) {
    this.at = box.start;
    return box;
  }
}

// For MP4, MOV and 3GP, which is what phones record. The rotation is in a track's header, so it stays.
export function clipWithoutMetadata(bytes) {
  const reader = new Reader(bytes);
  function blank(boxes) {
    for (const box of boxes) {
      if (["moov", "trak"].includes(box.type)) blank(reader.boxesUntil(reader.enter(box).end));
      if (METADATA_BOXES.includes(box.type)) bytes.fill(0, box.start, box.end).set(ascii("free"), box.from + 4);
    }
  }
  const boxes = reader.boxesUntil(bytes.length);
  if (MOVIE_STARTS.includes(boxes[0]?.type)) blank(boxes);
  return bytes;
}

// In a HEIC file (ISO/IEC 23008-12), Exif and XMP are items, which the `iinf` box names and the `iloc` box locates.
// The orientation is a property of the picture, so it stays. Throws on any other kind of file.
export function heicWithoutMetadata(bytes) {
  const reader = new Reader(bytes);
  const { number, name, version } = reader;
  const find = (boxes, type) => boxes.find((each) => each.type === type);

  const meta = reader.enter(find(reader.boxesUntil(bytes.length), "meta"));
  version();
  const parts = reader.boxesUntil(meta.end);

  const metadata = new Set();
  const items = reader.enter(find(parts, "iinf"));
  reader.take(version() ? 4 : 2);
  for (const item of reader.boxesUntil(items.end)) {
    reader.enter(item);
    const id = number(version() > 2 ? 4 : 2);
    reader.take(2);
    if (PICTURE_ITEMS.includes(name())) continue;
    metadata.add(id);
    bytes.set(ascii("skip"), reader.at - 4); // So that no decoder looks for Exif in the blanks.
  }

  reader.enter(find(parts, "iloc"));
  const [layout, first, second] = [version(), number(1), number(1)];
  const [offsetSize, lengthSize, baseSize, indexSize] = [first >> 4, first & 15, second >> 4, layout ? second & 15 : 0];
  const idSize = layout < 2 ? 2 : 4;
  for (let left = number(idSize); left > 0; left--) {
    const id = number(idSize);
    const origin = layout && number(2) & 15 ? find(parts, "idat").start : 0;
    reader.take(2);
    const base = origin + number(baseSize);
    for (let extents = number(2); extents > 0; extents--) {
      reader.take(indexSize);
      const [start, length] = [base + number(offsetSize), number(lengthSize)];
      if (metadata.has(id)) bytes.fill(0, start, start + length);
    }
  }
  return bytes;
}

// Any other file, and a WebP with no Exif, comes back as the picture.
export async function webpApartFromExif(file) {
  if ((await file.slice(8, 12).text()) !== "WEBP") return { picture: file };
  const reader = new Reader(new Uint8Array(await file.arrayBuffer()));
  reader.take(12);
  while (reader.at + 8 <= reader.bytes.length) {
    const [type, size] = [reader.name(), reader.take(4).reduceRight((sum, byte) => sum * 256 + byte, 0)];
    if (type === "EXIF") {
      const exif = reader.take(size).slice();
      reader.bytes.fill(0, reader.at - size, reader.at); // Or a browser that does obey it would turn the picture twice.
      return { picture: new Blob([reader.bytes]), exif };
    }
    reader.at += size + (size % 2);
  }
  return { picture: file };
}

export function jpegWithExif(jpeg, exif) {
  const header = ascii("Exif\0\0");
  // Some programs write the JPEG's header into a WebP too.
  const tiff = exif.subarray(exif[0] === header[0] ? header.length : 0, LONGEST_EXIF);
  const length = 2 + header.length + tiff.length;
  return new Blob([jpeg.slice(0, 2), Uint8Array.of(0xff, 0xe1, length >> 8, length & 255), header, tiff, jpeg.slice(2)]);
}
