// Dialogs and names are other people's text: they reach the page through textContent alone.

const ATTRIBUTES_IN_VIEW = 8;

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const words = (tag, className, text) => Object.assign(element(tag, className, text), { dir: "auto" });

function photoOf(card) {
  const [photo, src] = [new Image(), `photos/${card.photo}`];
  let pause = 1000;
  photo.onload = () => (photo.alt = "");
  photo.onerror = () => {
    photo.alt = "Photo not loaded";
    setTimeout(() => photo.isConnected && (photo.src = src), (pause = Math.min(2 * pause, 30_000)));
  };
  // On a slow link, judgements and the next pairs go first.
  return Object.assign(photo, { alt: "", fetchPriority: "low", src });
}

function attributesOf(card) {
  const entries = Object.entries(card.attributes);
  const list = (some) => element("dl", "", ...some.map(([key, value]) => (
    element("div", "", words("dt", "", key), " ", words("dd", "", value))
  )));
  const [first, rest] = [entries.slice(0, ATTRIBUTES_IN_VIEW), entries.slice(ATTRIBUTES_IN_VIEW)];
  const more = rest.length ? [element("details", "", element("summary", "", `${rest.length} more`), list(rest))] : [];
  return first.length ? [list(first), ...more] : [];
}

function figureOf(card) {
  const number = card.number ? [element("span", "number", `${card.number}`), " "] : [];
  const title = element("p", "title", ...number, element("bdi", "", card.caption));
  const photo = card.photo === null ? element("p", "no-photo", "No photo") : photoOf(card);
  return element("figure", "", photo, element("figcaption", "", title, ...attributesOf(card)));
}

function contentOf({ text, cards }) {
  if (!cards.length) return [text ? words("p", "text", text) : element("p", "quiet", "(nothing)")];
  return [words("p", "text", text), element("div", "cards", ...cards.map(figureOf))];
}

const turnOf = (message, kind = message.speaker) => (
  element("div", `turn ${kind}`, words("p", "speaker", message.speaker), ...contentOf(message))
);

/** The elements of a pair. Its photos begin to load at once. */
export function viewOf({ texts, context, replies }) {
  const given = Object.entries(texts).map(([speaker, text]) => turnOf({ speaker, text, cards: [] }, "given"));
  return { turns: [...given, ...context.map((turn) => turnOf(turn))], replies: replies.map(contentOf) };
}

/** A photo that failed while its pair was out of sight gets another try. */
export function reloadFailedPhotos() {
  for (const photo of document.images) if (photo.alt) photo.src = photo.getAttribute("src");
}

export function namesakeButton({ judge, judged, last }) {
  const when = last && new Date(last).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const work = last ? `${counted(judged, "pair")} judged, last on ${when}` : "Signed in, and has judged nothing yet";
  const button = element("button", "", "Yes, continue as ", element("bdi", "", judge), " ", element("span", "quiet", work));
  return Object.assign(button, { type: "button" });
}
