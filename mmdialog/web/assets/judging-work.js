// The judges' answers. Each is kept in the browser from its first key until the server has saved it.

import { ask } from "./judging-server.js";

const FACTOR_COUNT = 4;
const SENT_AT_ONCE = 4;

/** Storage may be full or forbidden. The page then works from memory, and warns before it closes. */
export function withStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const isWhole = (answer) => Object.keys(answer.verdicts).length === FACTOR_COUNT;

/** An answer is {judge, position, verdicts, revision, isSaved}. Each has a storage key of its own, as tabs share them. */
export class Work {
  #answers = new Map();
  #prefix;

  constructor(sample) {
    this.sample = sample;
    this.#prefix = `mmdialog-judging ${sample} `;
  }

  /** Joins what the server has saved of this judge to what earlier visits, by any judge, left in the browser. */
  takeUp(judge, saved) {
    withStorage(() => {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
      for (const key of keys) if (!this.#answers.has(key)) this.#answers.set(key, JSON.parse(localStorage[key]));
    });
    saved.forEach((answer, position) => answer && this.#confirm(judge, position, answer));
  }

  answer(judge, position) {
    return this.#answers.get(this.#key(judge, position)) ?? { judge, position, verdicts: {}, revision: 0 };
  }

  isJudged(judge, position) {
    return isWhole(this.answer(judge, position));
  }

  choose(judge, position, factor, verdict) {
    const before = this.answer(judge, position);
    // The clock orders answers from different browsers. Where it is behind, an answer still beats the one it corrects.
    const revision = Math.max(Date.now(), before.revision + 1);
    const answer = { judge, position, verdicts: { ...before.verdicts, [factor]: verdict }, revision };
    this.#answers.set(this.#key(judge, position), answer);
    withStorage(() => localStorage.setItem(this.#key(judge, position), JSON.stringify(answer)));
  }

  unsaved() {
    return [...this.#answers.values()].filter((answer) => isWhole(answer) && !answer.isSaved);
  }

  /** A step of an `Errand`. */
  async send(patience) {
    const posts = this.unsaved().slice(0, SENT_AT_ONCE).map(async ({ judge, position, verdicts, revision }) => {
      const saved = await ask(`api/pairs/${position}`, { sample: this.sample, judge, verdicts, revision }, patience);
      this.#confirm(judge, position, saved);
    });
    await Promise.all(posts);
    return posts.length > 0;
  }

  #confirm(judge, position, saved) {
    const key = this.#key(judge, position);
    const isNewer = (answer) => answer && isWhole(answer) && answer.revision > saved.revision;
    if (!isNewer(this.#answers.get(key))) this.#answers.set(key, { judge, position, ...saved, isSaved: true });
    withStorage(() => isNewer(JSON.parse(localStorage.getItem(key))) || localStorage.removeItem(key));
  }

  #key(judge, position) {
    return `${this.#prefix}${position} ${judge}`;
  }
}
