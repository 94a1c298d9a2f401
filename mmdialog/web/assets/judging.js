// Dialogs and names are other people's text: they reach the page through textContent alone.

const byId = (id) => document.getElementById(id);
const rows = [...document.querySelectorAll(".factor")];
const state = { judge: "", sample: "", judged: [], position: 0, verdicts: {}, row: 0, busy: false };

async function ask(address, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(address, body && post).catch(() => {
    throw new Error("The server does not answer. Start it again with the same command, then try once more.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

// Input is dropped while a request is under way, so that no key can judge a pair that is not yet shown.
async function act(action) {
  if (state.busy) return;
  state.busy = true;
  try {
    await action();
    byId("problem").hidden = true;
  } catch (error) {
    byId("problem").textContent = error.message;
    byId("problem").hidden = false;
  }
  state.busy = false;
  drawControls();
}

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text, dir: "auto" });
}

function figureOf(card) {
  const figure = element("figure", "");
  if (card.photo !== null) figure.append(Object.assign(new Image(), { src: `photos/${card.photo}`, alt: "" }));
  figure.append(element("figcaption", "", card.photo === null ? `${card.caption} (no photo)` : card.caption));
  return figure;
}

function contentOf({ text, cards }) {
  if (!cards.length) return [text ? element("p", "text", text) : element("p", "quiet", "(nothing)")];
  const shelf = element("div", "cards");
  shelf.append(...cards.map(figureOf));
  return [element("p", "text", text), shelf];
}

function turnOf(message, kind = message.speaker) {
  const turn = element("div", `turn ${kind}`);
  turn.removeAttribute("dir");
  turn.append(element("p", "speaker", message.speaker), ...contentOf(message));
  return turn;
}

function drawControls() {
  const { judge, judged, position } = state;
  const count = judged.filter(Boolean).length;
  rows.forEach((row, index) => {
    row.classList.toggle("active", index === state.row);
    for (const button of row.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", state.verdicts[row.dataset.factor] === button.value);
    }
  });
  Object.assign(byId("progress"), { max: judged.length || 1, value: count });
  byId("count").textContent = `${judge}: ${count} of ${judged.length}`;
  byId("place").textContent = `Pair ${position + 1} of ${judged.length}${judged[position] ? " · saved" : ""}`;
  byId("previous").disabled = position === 0;
  byId("next").disabled = position === judged.length - 1;
  byId("unjudged").hidden = [-1, position].includes(judged.indexOf(false));
  byId("done").hidden = !judge || count < judged.length;
}

async function show(position) {
  if (!(position in state.judged)) return;
  const pair = await ask(`api/pairs/${position}?${new URLSearchParams({ judge: state.judge })}`);
  Object.assign(state, { position, verdicts: pair.verdicts, row: 0 });
  const given = Object.entries(pair.texts).map(([speaker, text]) => turnOf({ speaker, text, cards: [] }, "given"));
  byId("context").replaceChildren(...given, ...pair.context.map((turn) => turnOf(turn)));
  document.querySelectorAll(".reply").forEach((box, side) => box.replaceChildren(...contentOf(pair.replies[side])));
  byId("welcome").hidden = true;
  byId("who").hidden = byId("judging").hidden = false;
  byId("context").scrollTop = byId("context").scrollHeight;
  byId("context").onscroll();
  document.activeElement.blur();
  scrollTo(0, 0);
}

async function start(name) {
  Object.assign(state, await ask(`api/progress?${new URLSearchParams({ judge: name })}`));
  sessionStorage.setItem("judge", state.judge);
  await show(state.judged.includes(false) ? state.judged.indexOf(false) : state.judged.length - 1);
}

async function choose(row, verdict) {
  const { sample, judge, judged, position } = state;
  const verdicts = { ...state.verdicts, [rows[row].dataset.factor]: verdict };
  const open = rows.findIndex((each) => !verdicts[each.dataset.factor]);
  if (open >= 0) return Object.assign(state, { verdicts, row: open });
  await ask(`api/pairs/${position}`, { sample, judge, verdicts }).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
  const isCorrection = judged[position];
  judged[position] = true;
  Object.assign(state, { verdicts, row: Math.min(row + 1, rows.length - 1) });
  if (isCorrection) return;
  const ahead = judged.indexOf(false, position);
  await show(ahead >= 0 ? ahead : judged.indexOf(false));
}

function welcome() {
  sessionStorage.removeItem("judge");
  state.judge = byId("name").value = "";
  byId("who").hidden = byId("judging").hidden = true;
  byId("welcome").hidden = false;
  byId("name").focus();
}

const keys = {
  1: () => choose(state.row, "win"),
  2: () => choose(state.row, "tie"),
  3: () => choose(state.row, "loss"),
  arrowup: () => (state.row = Math.max(state.row - 1, 0)),
  arrowdown: () => (state.row = Math.min(state.row + 1, rows.length - 1)),
  arrowleft: () => show(state.position - 1),
  arrowright: () => show(state.position + 1),
  n: () => show(state.judged.indexOf(false)),
};

document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const scrollsDialog = event.target === byId("context") && ["arrowup", "arrowdown"].includes(key);
  if (!keys[key] || byId("judging").hidden || scrollsDialog || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!event.repeat) act(keys[key]);
});
rows.forEach((row, index) => {
  row.append(byId("choices").content.cloneNode(true));
  for (const button of row.querySelectorAll("button")) {
    // The second click of a double click could land on the next pair.
    button.onclick = (event) => event.detail < 2 && act(() => choose(index, button.value));
  }
});
byId("context").onscroll = () => (byId("earlier").hidden = byId("context").scrollTop === 0);
byId("previous").onclick = () => act(keys.arrowleft);
byId("next").onclick = () => act(keys.arrowright);
byId("unjudged").onclick = () => act(keys.n);
byId("leave").onclick = () => act(welcome);
byId("welcome").onsubmit = (event) => {
  event.preventDefault();
  act(() => start(byId("name").value));
};

const remembered = sessionStorage.getItem("judge");
act(remembered ? () => start(remembered) : welcome);
