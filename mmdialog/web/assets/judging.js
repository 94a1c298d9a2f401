// No key waits for the network: pairs are fetched ahead, and answers are sent behind.

import { Errand, address, ask } from "./judging-server.js";
import { counted, namesakeButton, reloadFailedPhotos, viewOf } from "./judging-views.js";
import { Work, withStorage } from "./judging-work.js";

const PAIRS_AT_ONCE = 25;
const VIEWS_AHEAD = 2;
const PLACE = `mmdialog-judge ${location.pathname}`;

const byId = (id) => document.getElementById(id);
const rows = [...document.querySelectorAll(".factor")];
const state = {
  judge: "",
  position: 0,
  row: 0, // The factor that the next key judges. Past the last one, there is none.
  shown: null, // The position of the pair on the screen.
  isHeld: false, // A key could not be counted, so none is until the judge has read that.
  isSigningIn: false,
  problem: "",
};
let work = new Work("");
let pairs = []; // With null for those not yet fetched.
let views = new Map();

const saving = new Errand((patience) => work.send(patience), draw);
const fetching = new Errand(fetchPairs, draw);
const judged = () => pairs.map((_, position) => work.isJudged(state.judge, position));
const openRow = (from) => [...rows.keys()].slice(from).concat([...rows.keys()])
  .find((row) => !work.answer(state.judge, state.position).verdicts[rows[row].dataset.factor]);

/** The pair that follows once this one is judged. */
function nextUnjudged(position) {
  const open = [...judged().entries()].filter(([each, isJudged]) => !isJudged && each !== position).map(([each]) => each);
  return open.find((each) => each > position) ?? open[0];
}

async function fetchPairs(patience) {
  const { position } = state;
  const ahead = Math.min(position + PAIRS_AT_ONCE, pairs.length - 1);
  const missing = [position, nextUnjudged(position), ahead, position - 1].find((each) => pairs[each] === null);
  if (missing === undefined) return false;
  const [into, start] = [pairs, missing - (missing % PAIRS_AT_ONCE)];
  const fetched = await ask(address("api/pairs", { sample: work.sample, start, count: PAIRS_AT_ONCE }), null, patience);
  into.splice(start, fetched.length, ...fetched);
  return true;
}

// Drawing

function setText(id, text) {
  // A screen reader would announce the same words again.
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function draw() {
  const unsaved = work.unsaved().length;
  const kept = `Not saved yet: ${counted(unsaved, "pair")}. This browser keeps your answers and tries again. `
    + "You can go on with pairs whose photos have loaded.";
  const problem = saving.problem && unsaved ? `${saving.problem} ${kept}` : state.problem || fetching.problem;
  setText("trouble", problem);
  byId("problem").hidden = !problem;
  byId("retry").hidden = !saving.problem && !fetching.problem;
  byId("wait").hidden = !state.isSigningIn;
  byId("who").hidden = byId("judging").hidden = !state.judge;
  byId("held").hidden = !state.judge || !state.isHeld;
  byId("done").hidden = !state.judge || unsaved > 0 || judged().includes(false);
  if (!state.judge) return;
  drawPair();
  drawControls(unsaved);
}

function drawPair() {
  const near = Array.from({ length: VIEWS_AHEAD + 1 }, (_, step) => state.position + step).filter((each) => pairs[each]);
  views = new Map(near.map((each) => [each, views.get(each) ?? viewOf(pairs[each])]));
  const view = views.get(state.position);
  if (view && state.shown === state.position) return;
  state.shown = view ? state.position : null;
  byId("context").replaceChildren(...(view?.turns ?? ["Loading…"]));
  document.querySelectorAll(".reply").forEach((box, side) => box.replaceChildren(...(view?.replies[side] ?? [])));
  reloadFailedPhotos();
  byId("context").scrollTop = byId("context").scrollHeight;
  byId("context").onscroll();
}

function drawControls(unsaved) {
  const { judge, position } = state;
  const [answer, all] = [work.answer(judge, position), judged()];
  const count = all.filter(Boolean).length;
  const isOpen = state.shown !== null && !state.isHeld;
  rows.forEach((row, index) => {
    row.classList.toggle("active", isOpen && index === state.row);
    for (const button of row.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", answer.verdicts[row.dataset.factor] === button.value);
      button.disabled = state.shown === null;
    }
  });
  Object.assign(byId("progress"), { max: all.length, value: count });
  setText("count", `${judge}: ${count} of ${all.length}`);
  setText("saving", unsaved ? `${unsaved} to save` : "All saved");
  const note = state.shown === null ? " · loading" : answer.isSaved ? " · saved" : all[position] ? " · saving" : "";
  setText("place", `Pair ${position + 1} of ${all.length}${note}`);
  byId("previous").disabled = position === 0;
  byId("next").disabled = position === all.length - 1;
  byId("unjudged").hidden = [-1, position].includes(all.indexOf(false));
}

// Judging

function moveTo(row) {
  state.row = row;
  draw();
  const wantsButton = state.isHeld && state.shown !== null;
  (wantsButton ? byId("resume") : rows[row] ?? byId("factors")).focus({ preventScroll: true });
}

function show(position) {
  if (!(position in pairs)) return;
  state.position = position;
  withStorage(() => sessionStorage.setItem(PLACE, JSON.stringify({ sample: work.sample, judge: state.judge, position })));
  moveTo(openRow(0) ?? 0);
  scrollTo(0, 0);
  fetching.run();
}

function choose(row, verdict) {
  const { judge, position } = state;
  const isCorrection = work.isJudged(judge, position);
  state.isHeld = false;
  work.choose(judge, position, rows[row].dataset.factor, verdict);
  saving.run();
  const isFinished = !isCorrection && work.isJudged(judge, position);
  if (isFinished && nextUnjudged(position) !== undefined) show(nextUnjudged(position));
  else moveTo(isFinished ? rows.length : openRow(row) ?? row + 1);
}

/** Were a key just dropped, the judge's next one would land on the wrong factor. */
function chooseByKey(verdict) {
  state.isHeld ||= state.shown === null;
  if (state.isHeld) moveTo(state.row);
  else if (state.row < rows.length) choose(state.row, verdict);
}

function resume() {
  state.isHeld = false;
  moveTo(state.row);
}

// Signing in

async function signingIn(step) {
  if (state.isSigningIn) return;
  Object.assign(state, { isSigningIn: true, problem: "" });
  draw();
  await step().catch((error) => {
    state.problem = error.message;
    // A first try may have enrolled the judge, so the next begins with their name.
    welcome(byId("name").value);
  });
  state.isSigningIn = false;
  draw();
}

function welcome(name = "") {
  state.judge = "";
  byId("name").value = name;
  byId("namesakes").hidden = true;
  byId("welcome").hidden = false;
  draw();
  byId("name").focus();
}

async function giveName(name) {
  const namesakes = await ask(address("api/judges", { name }));
  if (!namesakes.length) return enrol(name);
  const buttons = namesakes.map((each) => (
    Object.assign(namesakeButton(each), { onclick: () => signingIn(() => start({ judge: each.judge })) })
  ));
  byId("known").replaceChildren(...buttons);
  byId("stranger").onclick = () => signingIn(() => enrol(name));
  byId("namesakes").hidden = false;
  // Not a button, which a second Enter would press unread.
  byId("namesakes").focus();
}

const enrol = async (name) => start(await ask("api/judges", { name }));

/** After a reload, `sample` and `position` say where this tab was. */
async function start({ judge, sample, position }) {
  const progress = await ask(address("api/progress", { judge }));
  if (!progress.is_known || (sample && sample !== progress.sample)) return welcome(judge);
  if (work.sample !== progress.sample) {
    [work, pairs, views] = [new Work(progress.sample), progress.answers.map(() => null), new Map()];
  }
  work.takeUp(judge, progress.answers);
  saving.run();
  const open = pairs.findIndex((_, each) => !work.isJudged(judge, each));
  state.position = position ?? (open >= 0 ? open : pairs.length - 1);
  // The page opens with a pair on it, unless that takes long.
  await fetchPairs().catch(() => {});
  Object.assign(state, { judge, shown: null });
  byId("welcome").hidden = true;
  show(state.position);
}

// Input

const keys = {
  1: () => chooseByKey("win"),
  2: () => chooseByKey("tie"),
  3: () => chooseByKey("loss"),
  arrowup: () => moveTo(Math.max(state.row - 1, 0)),
  arrowdown: () => moveTo(Math.min(state.row + 1, rows.length - 1)),
  arrowleft: () => show(state.position - 1),
  arrowright: () => show(state.position + 1),
  n: () => show(judged().indexOf(false)),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // On a French keyboard, the keys of the digits give other signs.
  const key = event.code?.match(/^Digit([123])$/)?.[1] ?? event.key?.toLowerCase();
  if (!state.judge) {
    state.isHeld ||= state.isSigningIn && ["1", "2", "3"].includes(key);
    return;
  }
  const scrollsDialog = byId("context").contains(event.target) && ["arrowup", "arrowdown"].includes(key);
  const resumes = key === "enter" && state.isHeld && !event.target.matches("button, summary");
  const action = resumes ? resume : keys[key];
  if (!action || scrollsDialog) return;
  event.preventDefault();
  if (!event.repeat) action();
});
let lastClicked = null;
rows.forEach((row, index) => {
  row.append(byId("choices").content.cloneNode(true));
  // Keys judge the factor that has the focus, however it got there.
  row.addEventListener("focusin", () => {
    state.row = index;
    draw();
  });
  for (const button of row.querySelectorAll("button")) {
    button.onclick = (event) => {
      // The second click of a double click could land on the next pair.
      if (event.detail < 2 || button !== lastClicked) choose(index, button.value);
      else moveTo(openRow(0) ?? index);
      lastClicked = button;
    };
  }
});
byId("context").onscroll = () => (byId("earlier").hidden = byId("context").scrollTop === 0);
byId("previous").onclick = keys.arrowleft;
byId("next").onclick = keys.arrowright;
byId("unjudged").onclick = keys.n;
byId("resume").onclick = resume;
byId("retry").onclick = window.ononline = () => [saving, fetching].forEach((errand) => errand.retryNow());
byId("leave").onclick = () => {
  withStorage(() => sessionStorage.removeItem(PLACE));
  welcome();
};
byId("name").oninput = () => (byId("namesakes").hidden = true);
byId("welcome").onsubmit = (event) => {
  event.preventDefault();
  signingIn(() => giveName(byId("name").value));
};
addEventListener("beforeunload", (event) => work.unsaved().length && event.preventDefault());

const place = withStorage(() => JSON.parse(sessionStorage.getItem(PLACE)));
byId("name").value = place?.judge ?? "";
if (place) signingIn(() => start(place));
else welcome();
