// Requests that give up on a stalled server, and errands that are tried again until they are done.

const FIRST_PATIENCE = 10_000;
const MOST_PATIENCE = 160_000;
const LONGEST_PAUSE = 15_000;
const SILENT = "The server does not answer. Check your connection, or tell whoever runs the study.";

export const address = (path, query) => `${path}?${new URLSearchParams(query)}`;

/** Posts `body` if there is one. An error's message is for the judge to read. */
export async function ask(path, body, patience = FIRST_PATIENCE) {
  const control = new AbortController();
  const timer = setTimeout(() => control.abort(), patience);
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response, answer;
  try {
    response = await fetch(path, { ...post, signal: control.signal });
    answer = await response.json();
  } catch {
    // A proxy's error page is no JSON, and means the same.
    throw Object.assign(new Error(SILENT), { timedOut: control.signal.aborted });
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok) throw new Error(answer.detail ?? SILENT);
  return answer;
}

/** Work in the background. `step(patience)` does a part of it, and returns false when there was none to do. */
export class Errand {
  problem = "";
  #step;
  #onChange;
  #isRunning = false;
  #wake = () => {};

  constructor(step, onChange) {
    this.#step = step;
    this.#onChange = onChange;
  }

  async run() {
    if (this.#isRunning) return;
    this.#isRunning = true;
    let [patience, pause, isBusy] = [FIRST_PATIENCE, 1000, true];
    while (isBusy) {
      try {
        isBusy = await this.#step(patience);
        [this.problem, pause] = ["", 1000];
      } catch (error) {
        this.problem = error.message;
        // The link may be slow rather than dead.
        if (error.timedOut) patience = Math.min(2 * patience, MOST_PATIENCE);
      }
      this.#isRunning = isBusy;
      this.#onChange();
      if (!this.problem) continue;
      await new Promise((resolve) => setTimeout((this.#wake = resolve), pause));
      pause = Math.min(2 * pause, LONGEST_PAUSE);
    }
  }

  retryNow() {
    this.#wake();
  }
}
