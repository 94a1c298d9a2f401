// "Why this reply?": what was understood and what matched, and one step further in, a model's attention weights.

import { button, make, words } from "./chat-dom.js";
import { dots, productPhoto } from "./chat-views.js";

const percent = (share) => `${Math.round(100 * share)}%`;

// `ask` posts the reply's dialog to an address.
export function whyView(reply, ask, hasWeights) {
  const weights = hasWeights && disclosure("weights", "Attention weights", async () => weightsView(await ask("why")));
  return disclosure("why", "Why this reply?", async () => [...explanationView(await ask("explanation"), reply.items), weights]);
}

// Its content is fetched the first time that it is opened.
function disclosure(className, label, content) {
  const [summary, panel] = [make("summary", {}, label), make("div", { className: "panel" })];
  const view = make("details", { className }, summary, panel);
  let asked = false;
  async function fill() {
    asked = true;
    panel.replaceChildren(dots());
    try {
      panel.replaceChildren(...(await content()).filter(Boolean));
    } catch (error) {
      panel.replaceChildren(words("p", "bad", error.message), button("Try again", () => (summary.focus(), fill()), "link"));
    }
    view.scrollIntoView({ block: "nearest" });
  }
  view.ontoggle = () => view.open && !asked && fill();
  return view;
}

// The catalog may have changed since the reply, so only products that have a card are explained.
function explanationView({ understood, matches }, items) {
  const rows = items.flatMap((item, row) => {
    const reasons = matches.find((match) => match.id === item.id)?.reasons ?? [];
    const name = [item.title || item.id, item.variant].filter(Boolean).join(", ");
    return reasons.length ? make("li", { value: row + 1 }, words("b", "", name), words("p", "quiet", reasons.join(" · "))) : [];
  });
  return [words("p", "understood", understood.join(" ")), rows.length && make("ol", { className: "matches" }, ...rows)];
}

function weightsView(readings) {
  const note = readings.length
    ? "Where the model put its attention as it read, the latest message first."
    : "The model weighed nothing above anything else for this reply.";
  return [words("p", "quiet", note), ...readings.map(readingView)];
}

function weighted(className, weight, ...children) {
  const element = make("span", { className }, ...children);
  element.style.setProperty("--weight", weight);
  return element;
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
