// What the chat page draws. Messages and catalog text reach it only as text nodes.

const PHOTO_WAIT_MS = 300;

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const words = (tag, className, text) => text && make(tag, { className, dir: "auto" }, text);
const percent = (share) => `${Math.round(100 * share)}%`;
const unseen = (text) => make("span", { className: "unseen" }, text);

function weighted(className, weight, ...children) {
  const element = make("span", { className }, ...children);
  element.style.setProperty("--weight", weight);
  return element;
}

function productPhoto(id) {
  const photo = make("img", { src: `photo?id=${encodeURIComponent(id)}`, alt: "" });
  photo.onerror = () => photo.remove();
  return photo;
}

export function chip(name, preview, remove) {
  const cross = make("button", { type: "button", ariaLabel: `Remove ${name}`, onclick: remove }, "×");
  return make("span", { className: "chip" }, preview, words("span", "", name), cross);
}

export function userMessage(text, photos) {
  const shown = photos.map((photo) => make("img", { src: photo.url, alt: photo.name }));
  const row = shown.length && make("div", { className: "photos" }, ...shown);
  return make("article", { className: "user" }, unseen("You:"), row, words("p", "bubble", text));
}

export function clipMessage(clip) {
  const video = make("video", { src: clip.url, controls: true, playsInline: true, preload: "metadata" });
  video.onerror = () => video.remove(); // The server decodes more formats than a browser plays.
  return make("article", { className: "user" }, video, words("p", "quiet", clip.name));
}

export function waiting(what) {
  const dots = make("span", { className: "dots" }, make("i"), make("i"), make("i"));
  return make("article", { className: "waiting" }, dots, what ? words("span", "quiet", what) : unseen("Waiting"));
}

function card(item, position) {
  const linked = /^https?:\/\//i.test(item.link ?? "");
  const link = { href: item.link, target: "_blank", rel: "noopener noreferrer" };
  const title = item.title || item.id;
  const foot = make("span", { className: "foot" }, words("span", "price", item.price), linked && make("span", { className: "go" }, "View"));
  const number = make("span", { className: "number" }, String(position + 1));
  const face = make(linked ? "a" : "div", { className: "card", title, ...(linked && link) });
  face.append(productPhoto(item.id), number, words("span", "title", title), foot);
  return make("li", {}, face);
}

// `explain` fetches the attention weights, the first time that they are asked for.
export async function replyMessage(reply, explain) {
  const silent = !reply.text && !reply.items.length;
  const text = silent ? words("p", "quiet", "The model has no reply to that. Try other words.") : words("p", "bubble", reply.text);
  const cards = reply.items.length && make("ol", { className: "cards" }, ...reply.items.map(card));
  const message = make("article", { className: "system" }, unseen("Assistant:"), text, cards, whyView(explain));
  // A card without a photo is shorter, and the page would jump if it learnt that only after showing it.
  const photos = Promise.allSettled([...message.querySelectorAll("img")].map((photo) => photo.decode()));
  await Promise.race([photos, new Promise((resolve) => setTimeout(resolve, PHOTO_WAIT_MS))]);
  return message;
}

function whyView(explain) {
  const panel = make("div", { className: "panel" });
  const view = make("details", { className: "why" }, make("summary", {}, "Why this reply?"), panel);
  let drawn = false;
  view.ontoggle = async () => {
    if (!view.open) return;
    if (!drawn) {
      panel.replaceChildren(waiting());
      try {
        const readings = await explain();
        const note = readings.length
          ? "Where the model put its attention as it read, the latest message first."
          : "The model weighed nothing above anything else for this reply.";
        panel.replaceChildren(words("p", "quiet", note), ...readings.map(readingView));
        drawn = true;
      } catch (error) {
        panel.replaceChildren(words("p", "bad", error.message));
      }
    }
    view.scrollIntoView({ block: "nearest" });
  };
  return view;
}

function readingView({ text, item, item_id: id, weighings }) {
  const worded = weighings.some((each) => each.shape === "words");
  const subject = item && make("p", { className: "subject" }, id && productPhoto(id), words("span", "", item));
  const parts = weighings.map((each) => make("figure", {}, words("figcaption", "", each.title), SHAPES[each.shape](each)));
  return make("section", {}, subject, !worded && words("p", "said", text), ...parts);
}

const SHAPES = {
  words({ labels, weights }) {
    const top = Math.max(...weights);
    const shaded = labels.map((word, row) => {
      const share = weights[row] > 1 / weights.length && make("small", {}, percent(weights[row]));
      return Object.assign(weighted("word", weights[row] / top, word, share), { title: percent(weights[row]) });
    });
    return make("p", { className: "words", dir: "auto" }, ...shaded);
  },
  bars({ labels, weights }) {
    const cells = labels.flatMap((label, row) => [
      make("span", { dir: "auto" }, label),
      weighted("bar", weights[row]),
      make("small", {}, percent(weights[row])),
    ]);
    return make("div", { className: "bars" }, ...cells);
  },
  strip({ weights }) {
    const peak = (weights.indexOf(Math.max(...weights)) + 0.5) / weights.length;
    const label = `Highest at ${percent(peak)} of the way through`;
    return make("div", { className: "strip", role: "img", ariaLabel: label }, ...weights.map((each) => weighted("", each)));
  },
};
