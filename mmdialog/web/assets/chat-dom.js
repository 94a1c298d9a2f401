// Builds elements. No string is ever read as HTML, so messages and catalog text stay text.

const ICONS = {
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  send: "M12 19V5M6 11l6-6 6 6",
  photo: "M6 4h12a3 3 0 0 1 3 3v10a3 3 0 0 1-3 3H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3zM3 16l5-5 9 9M15.5 8a1.5 1.5 0 1 0 .01 0",
  clip: "M5 6h8a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H5a3 3 0 0 1-3-3V9a3 3 0 0 1 3-3zM16 10.5l6-3v9l-6-3",
};

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const words = (tag, className, text) => text && make(tag, { className, dir: "auto" }, text);
export const unseen = (text) => make("span", { className: "unseen" }, text);
export const button = (text, onclick, className = "outline") => make("button", { type: "button", className, dir: "auto", onclick }, text);

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export function iconButton(name, label, properties) {
  return make("button", { type: "button", className: "icon", ariaLabel: label, title: label, ...properties }, icon(name));
}

// Makes the parent's children those of `wanted`, a list of [key, build]. A child that stays is left alone, so it keeps
// the focus, its open panels and its place in a clip, and a screen reader does not announce it again.
export function reconcile(parent, wanted) {
  const keys = new Set(wanted.map(([key]) => key));
  for (const child of [...parent.children]) if (!keys.has(child.dataset.key)) child.remove();
  wanted.forEach(([key, build], row) => {
    if (parent.children[row]?.dataset.key === key) return;
    const child = [...parent.children].find((each) => each.dataset.key === key) ?? build();
    child.dataset.key = key;
    parent.insertBefore(child, parent.children[row] ?? null);
  });
}
