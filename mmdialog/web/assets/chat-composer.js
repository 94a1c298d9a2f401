// Where the user writes: it edits a conversation's draft, and the texts and streams that ground it.

import { button, make, reconcile } from "./chat-dom.js";
import { preparedClip, preparedPhoto, preparedStream } from "./chat-files.js";
import { keepFile } from "./chat-storage.js";
import { chip, thumbnail } from "./chat-views.js";

export const emptyDraft = () => ({ text: "", photos: [], clip: null });

// An example's texts describe its clip, so they go with it, unless the user has rewritten them.
export function withoutExample({ example, texts, ...grounding }) {
  return { ...grounding, texts: Object.fromEntries(Object.entries(texts).filter(([name, text]) => text !== example?.texts[name])) };
}

export class Composer {
  // Files are read in order, and a message waits for them.
  filesRead = Promise.resolve();

  // `chat` gives the `conversation`, and takes `changed`, `complain`, `send` and `refocus`.
  constructor(parts, { accepts, limits }, chat) {
    Object.assign(this, { parts, accepts, limits, chat });
    const streams = accepts.clips ? [] : accepts.streams;
    parts.fields.append(...accepts.texts.map((name) => this.#textField(name)), ...streams.map((name) => this.#streamField(name)));
    parts.grounding.hidden = !parts.fields.hasChildNodes();
    this.#listen();
  }

  get #draft() {
    return this.chat.conversation.draft;
  }

  get #grounding() {
    return this.chat.conversation.grounding;
  }

  obstacleTo({ text, photos, clip }) {
    const { text_characters: characters, photos_per_turn: most } = this.limits;
    if (!text && !photos.length) return clip ? "Ask something about the clip." : "Write a message first.";
    if (photos.length > most) return `A message may have at most ${most} photos.`;
    return [...text].length > characters ? `A message may have at most ${characters.toLocaleString("en")} characters.` : "";
  }

  draw() {
    const { message, attached, send, fields, given, subject } = this.parts;
    const [{ text, photos, clip }, { texts, streams, example }] = [this.#draft, this.#grounding];
    const attachment = (file) => chip(file.name, file !== clip && thumbnail(file), () => this.#detach(file));
    reconcile(attached, [...photos, ...(clip ? [clip] : [])].map((file) => [file.id, () => attachment(file)]));
    send.classList.toggle("ready", !this.chat.conversation.unanswered && Boolean(text.trim() || photos.length));
    for (const input of fields.querySelectorAll("[type=text]")) {
      if (input.value.trim() !== (texts[input.name] ?? "")) input.value = texts[input.name] ?? "";
    }
    for (const output of fields.querySelectorAll("output")) output.value = streams[output.name]?.name ?? "";
    const named = [...this.accepts.texts.filter((name) => texts[name]), ...Object.keys(streams)];
    given.textContent = [...named, ...(example ? ["the example's clip"] : [])].join(", ") || "nothing given";
    const about = example && !clip ? `This conversation is about the clip of the example “${example.text}”` : "";
    if (subject.textContent !== about) subject.textContent = about;
    if (message.value !== text) message.value = text;
    message.style.height = "auto";
    if (text && message.scrollHeight) message.style.height = `${message.scrollHeight}px`;
  }

  #edited() {
    this.chat.complain();
    this.chat.changed();
  }

  #attach(files, add) {
    this.chat.complain();
    for (const file of [...files]) {
      this.filesRead = this.filesRead.then(() => add(file)).then(() => this.chat.changed(), (error) => this.chat.complain(error.message));
    }
    this.chat.refocus();
  }

  #detach({ id }) {
    const { photos, clip } = this.#draft;
    Object.assign(this.#draft, { photos: photos.filter((photo) => photo.id !== id), clip: clip?.id === id ? null : clip });
    this.#edited();
    this.chat.refocus();
  }

  #addPhoto = async (file) => {
    const obstacle = this.obstacleTo({ text: "", photos: [...this.#draft.photos, file] });
    if (obstacle) throw new Error(obstacle);
    const photo = keepFile(await preparedPhoto(file, this.limits), file.name);
    this.#draft.photos.push(photo);
  };

  #addClip = async (file) => {
    const clip = keepFile(await preparedClip(file, this.limits), file.name);
    this.#draft.clip = clip;
  };

  #addAny = (file) => {
    const { photos, clips, streams } = this.accepts;
    if (photos && (file.type.startsWith("image/") || /\.hei[cf]$/i.test(file.name) || !clips)) return this.#addPhoto(file);
    if (clips && !file.type.startsWith("image/")) return this.#addClip(file);
    if (clips) throw new Error("This assistant takes clips, not photos.");
    if (streams.length) throw new Error(`This assistant takes features, not raw files. Choose a .npy file for: ${streams.join(", ")}.`);
    throw new Error("This assistant takes no files.");
  };

  #textField(name) {
    const input = make("input", { type: "text", name, dir: "auto", maxLength: this.limits.text_characters });
    input.oninput = () => {
      this.#grounding.texts[name] = input.value.trim();
      if (!input.value.trim()) delete this.#grounding.texts[name];
      this.#edited();
    };
    input.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) event.preventDefault(), this.parts.message.focus();
    };
    return make("label", {}, make("span", {}, name), input);
  }

  // A file input cannot be told its file again after a reload, so the name is shown beside a button.
  #streamField(name) {
    const input = make("input", { type: "file", name, accept: ".npy", hidden: true });
    const choose = Object.assign(button("Choose a file", null, "choose"), { ariaLabel: `Choose a file for ${name}` });
    this.#picksFiles(choose, input, async (file) => {
      const stream = keepFile(await preparedStream(file, this.limits), file.name);
      this.chat.conversation.grounding = withoutExample(this.#grounding);
      this.#grounding.streams[name] = stream;
    });
    return make("div", {}, make("span", {}, name), make("div", {}, choose, make("output", { name }), input));
  }

  #picksFiles(opener, input, add) {
    opener.onclick = () => input.click();
    input.onchange = () => (this.#attach(input.files, add), (input.value = ""));
  }

  #listen() {
    const { parts } = this;
    parts.composer.onsubmit = (event) => (event.preventDefault(), this.chat.send());
    parts.message.oninput = () => ((this.#draft.text = parts.message.value), this.#edited());
    parts.message.onkeydown = (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault(), this.chat.send();
    };
    parts.message.onpaste = (event) => {
      const { files, types } = event.clipboardData;
      // An office program puts a picture of copied text beside the text itself.
      if (files.length && !types.includes("text/plain")) event.preventDefault(), this.#attach(files, this.#addAny);
    };
    this.#picksFiles(parts["add-photo"], parts["photo-file"], this.#addPhoto);
    this.#picksFiles(parts["add-clip"], parts["clip-file"], this.#addClip);
    const bringsFiles = (event) => event.dataTransfer.types.includes("Files");
    parts.chat.ondragover = (event) => void (bringsFiles(event) && event.preventDefault());
    parts.chat.ondrop = (event) => {
      if (bringsFiles(event)) event.preventDefault(), this.#attach(event.dataTransfer.files, this.#addAny);
    };
  }
}
