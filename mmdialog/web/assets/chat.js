// The chat of both the page and the widget: it holds the conversation, sends messages and draws what comes back.

import { Composer, emptyDraft, withoutExample } from "./chat-composer.js";
import { answered, askAbout } from "./chat-dialog.js";
import { button, make, reconcile, words } from "./chat-dom.js";
import { introduce, layOut } from "./chat-layout.js";
import { ask, Failure } from "./chat-server.js";
import { forgetFilesOutside, load, newId, onSavedElsewhere, save } from "./chat-storage.js";
import { chip, dots, photosLoaded, replyMessage, userMessage, waiting } from "./chat-views.js";
import { whyView } from "./chat-why.js";

const STORED_FORMAT = 1;
const SKIPPED_NOTE = "This conversation has grown long, so I no longer read its start.";
// Focusing the message on a touch screen would raise a keyboard over the reply.
const hasKeyboard = matchMedia("(pointer: fine)").matches;

// chat-dialog.js describes an exchange. `unanswered` is the message that is under way.
const emptyConversation = () => ({ exchanges: [], unanswered: null, draft: emptyDraft(), grounding: { texts: {}, streams: {} } });
const latestId = ({ exchanges }) => exchanges.at(-1)?.message.id;
const isEmpty = (conversation) => JSON.stringify(conversation) === JSON.stringify(emptyConversation());

// Only the widget gives `onClose`. Resolves once the assistant has answered `about`.
export async function startChat(parent, { onClose, onName, focus = true }) {
  const parts = layOut(parent, Boolean(onClose));
  if (onClose) parts.close.onclick = onClose;
  if (onClose && focus) parts.scroller.focus();
  const about = await reached(parts);
  onName?.(about.name);
  introduce(parts, about);
  const chat = new Chat(parts, about, Boolean(onClose));
  // The user may have gone on with the shop's page meanwhile.
  if (!onClose || parts.chat.matches(":focus-within")) chat.refocus();
  return chat;
}

async function reached(parts) {
  for (;;) {
    parts.log.replaceChildren(dots());
    try {
      return await ask("about").finally(() => parts.log.replaceChildren());
    } catch (error) {
      await new Promise((resolve) => showProblem(parts, error.message, [button("Try again", resolve, "link")]));
      parts.scroller.focus();
      showProblem(parts);
    }
  }
}

function showProblem(parts, text = "", remedies = []) {
  parts.trouble.hidden = !text;
  parts.problem.textContent = text;
  parts.remedies.replaceChildren(...remedies);
}

class Chat {
  conversation = emptyConversation();
  // What "New" put aside, until the next message is answered.
  #previous = null;
  // The request that is under way: { stopper, view }.
  #sending = null;

  constructor(parts, about, embedded) {
    Object.assign(this, { parts, about, embedded, identity: JSON.stringify([STORED_FORMAT, about.name, about.accepts]) });
    this.composer = new Composer(parts, about, this);
    parts.examples.append(...about.examples.map((text, index) => this.#button(text, () => this.#tryExample(index))));
    parts.undo.append(
      words("p", "", "You started a new conversation."),
      make("span", {}, this.#button("Undo", () => this.#undoNew(), "link"), this.#button("Delete the old one", () => this.#forgetPrevious(), "link")),
    );
    parts.new.onclick = () => (this.#startNew(), this.refocus());
    onSavedElsewhere(() => parts.chat.isConnected && this.#restore());
    this.#restore();
    parts.grounding.open = !this.conversation.exchanges.length;
    if (this.conversation.unanswered) this.#takeBack(new Failure("Your last message was not answered."));
    this.#forgetUnusedFiles();
  }

  changed() {
    save(this.identity, { conversation: this.conversation, previous: this.#previous });
    this.#draw();
  }

  complain(text, remedies) {
    showProblem(this.parts, text, remedies);
  }

  refocus() {
    (hasKeyboard ? this.parts.message : this.parts.scroller).focus({ preventScroll: true });
  }

  // Sends the draft. Words that were `tapped` are sent in its place, and leave its own words and photos where they are.
  async send(tapped) {
    await this.composer.filesRead;
    if (this.#sending) return;
    const { conversation } = this;
    const { text, photos, clip } = conversation.draft;
    const message = { id: newId(), clip, ...(tapped ? { text: tapped, photos: [], tapped: true } : { text: text.trim(), photos }) };
    const obstacle = this.composer.obstacleTo(message);
    this.complain(obstacle);
    if (obstacle) return;

    const stopper = new AbortController();
    const stop = () => (stopper.abort(new Failure("You stopped waiting for the answer.")), this.refocus());
    const { view, onProgress, onText } = waiting(clip ? "Watching the clip" : "Still waiting", stop);
    const sending = (this.#sending = { stopper, view });
    Object.assign(conversation, { unanswered: message, draft: tapped ? { text, photos, clip: null } : emptyDraft() });
    this.changed();
    view.scrollIntoView({ block: "end" });
    try {
      const withClip = (grounding) => (clip ? { ...withoutExample(grounding), clip } : grounding);
      const asked = { message, grounding: structuredClone(withClip(conversation.grounding)) };
      const options = { signal: stopper.signal, onProgress, onText: (text) => this.#keepingToTheEnd(() => onText(text)) };
      const exchange = await answered(conversation.exchanges, asked, this.about.limits, options);
      const reply = this.#replyView(conversation.exchanges.slice(), exchange);
      await photosLoaded(reply);
      if (sending !== this.#sending) return; // The user has started again meanwhile.
      conversation.grounding = withClip(conversation.grounding);
      this.#accept(exchange, reply);
    } catch (error) {
      if (sending === this.#sending) this.#takeBack(error);
    }
  }

  // A reader who has scrolled up is left there.
  #keepingToTheEnd(change) {
    const { scroller } = this.parts;
    const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 48;
    change();
    if (wasAtEnd) scroller.scrollTop = scroller.scrollHeight;
  }

  #accept(exchange, view) {
    view.dataset.key = `reply ${exchange.message.id}`;
    this.#sending.view.replaceWith(view);
    this.conversation.exchanges.push(exchange);
    this.conversation.unanswered = this.#sending = null;
    this.parts.grounding.open = false;
    this.#forgetPrevious();
    this.showLatest();
  }

  // What was not answered goes back to the composer, to be mended or sent again.
  #takeBack(error) {
    const { unanswered, draft, grounding, exchanges } = this.conversation;
    const tapped = unanswered.tapped && unanswered.text;
    if (!tapped) draft.text = `${unanswered.text} ${draft.text}`.trim();
    Object.assign(draft, { photos: [...unanswered.photos, ...draft.photos], clip: draft.clip ?? unanswered.clip });
    this.#stopSending();
    this.changed();
    if (!error) return;
    const remedies = [this.#button("Send again", () => this.send(tapped), "link")];
    // The fault may lie in an earlier message, which the user cannot mend.
    if (exchanges.length && [413, 422, 500].includes(error.status)) {
      remedies.push(this.#button("Send in a new conversation", () => (this.#startNew({ draft, grounding }), this.send(tapped)), "link"));
    }
    this.complain(error.message, remedies);
  }

  #stopSending() {
    this.#sending?.stopper.abort();
    this.conversation.unanswered = this.#sending = null;
  }

  #tryExample(index) {
    const { draft, grounding } = this.conversation;
    const example = { index, text: this.about.examples[index], ...this.about.example_grounding[index] };
    if (draft.clip || Object.keys(grounding.streams).length) return this.send(example.text);
    const { streams, clips } = this.about.accepts;
    const own = withoutExample(grounding);
    this.conversation.grounding = { ...own, texts: { ...example.texts, ...own.texts }, ...(example.streams.length && { example }) };
    if (example.streams.length || !(streams.length || clips)) return this.send(example.text);
    // A question about a video waits in the composer until there is a video for it to be about.
    draft.text = example.text;
    this.changed();
  }

  #startNew(carried = {}) {
    if (this.conversation.unanswered) this.#takeBack();
    if (!isEmpty(this.conversation) && (this.conversation.exchanges.length || !this.#previous)) this.#previous = this.conversation;
    this.#switchTo({ ...emptyConversation(), ...structuredClone(carried) });
  }

  #undoNew() {
    if (this.conversation.unanswered) this.#takeBack();
    const [restored, { draft }] = [this.#previous, this.conversation];
    if (draft.text || draft.photos.length || draft.clip) restored.draft = draft;
    this.#previous = null;
    this.#switchTo(restored);
  }

  #switchTo(conversation) {
    this.conversation = conversation;
    this.parts.grounding.open = !conversation.exchanges.length;
    this.complain();
    this.changed();
    this.showLatest();
  }

  #forgetPrevious() {
    this.#previous = null;
    this.changed();
    this.#forgetUnusedFiles();
  }

  #forgetUnusedFiles() {
    forgetFilesOutside(() => [this.conversation, this.#previous]);
  }

  #restore() {
    const saved = load(this.identity);
    const movedOn = saved && latestId(saved.conversation) !== latestId(this.conversation);
    // A request that is under way here goes on, unless its reply would overwrite what has been said elsewhere.
    if (saved && (movedOn || !this.#sending)) {
      this.#stopSending();
      [this.conversation, this.#previous] = [saved.conversation, saved.previous];
    }
    this.#draw();
    if (movedOn) this.complain(), this.showLatest();
  }

  // As far down as keeps the reply's start in sight, so that its suggestions show wherever they fit.
  showLatest() {
    const { scroller, log } = this.parts;
    scroller.scrollTop = (log.lastElementChild?.offsetTop ?? 0) - 12;
  }

  #draw() {
    const { parts, conversation: { exchanges, unanswered } } = this;
    const said = (message) => [`message ${message.id}`, () => userMessage(message)];
    const log = exchanges.flatMap((exchange, row) => [
      said(exchange.message),
      [`reply ${exchange.message.id}`, () => this.#replyView(exchanges.slice(0, row), exchange)],
    ]);
    if (unanswered) log.push(said(unanswered), [`waiting ${unanswered.id}`, () => this.#sending?.view ?? dots()]);
    reconcile(parts.log, log);

    const { suggestions = [], filters = [] } = exchanges.at(-1)?.reply ?? {};
    const suggestion = (text) => [text, () => this.#button(text, () => this.send(text))];
    const filter = ({ label, remove }) => [`${label} ${remove}`, () => chip(label, null, remove && (() => (this.refocus(), this.send(remove))))];
    reconcile(parts.suggestions, unanswered ? [] : [...new Set(suggestions)].map(suggestion));
    reconcile(parts.filters, filters.map(filter));
    parts.welcome.hidden = log.length > 0;
    parts.undo.hidden = !this.#previous;
    this.composer.draw();
  }

  #replyView(earlier, exchange) {
    const { reply, skipped } = exchange;
    const notes = [...(reply.notes ?? []), ...(skipped && !earlier.at(-1).skipped ? [SKIPPED_NOTE] : [])];
    const why = whyView(reply, (address) => askAbout(address, earlier, exchange, this.about.limits), this.about.has_weights);
    return replyMessage({ ...reply, notes }, why, this.embedded);
  }

  // Each of these goes away when it is used, so it first hands on the focus.
  #button(text, act, className) {
    return button(text, () => (this.refocus(), act()), className);
  }
}
