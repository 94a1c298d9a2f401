// Calls the assistant's API, and says what went wrong in words that a shopper can act on.

export const BASE = new URL(".", import.meta.url);

const SILENCE_SECONDS = 30;
const CLIP_SILENCE_SECONDS = 120;
const RETRIES = 2;
const LONGEST_RETRY_SECONDS = 5;
const BUSY = [429, 503];
// Doubles after each timeout, so that a server that is only slow gets to answer in the end.
let patience = 1;

// `status` is the HTTP status, or 0 if nothing came back.
export class Failure extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

export const tooLarge = () => new Failure("This is too large to send. Try a smaller file, or fewer files.", 413);

// `onText` gets a reply's text so far, while it is written.
export async function ask(address, dialog, options = {}) {
  for (let retries = RETRIES; ; retries--) {
    const request = await sent(address, dialog, options);
    const response = options.onText ? answerIn(request) : request.response;
    if (request.status === 200 && response) return response;
    const seconds = BUSY.includes(request.status) ? Number(request.getResponseHeader("Retry-After")) : 0;
    if (!(retries && seconds > 0 && seconds <= LONGEST_RETRY_SECONDS)) throw failureOf(request.status, response, seconds);
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  }
}

// Unlike fetch, XMLHttpRequest reports an upload's progress, which tells a slow link from a stalled one.
function sent(address, dialog, { signal, onProgress, onText, responseType = onText ? "text" : "json" }) {
  let timer;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = Object.assign(new XMLHttpRequest(), { responseType });
    const giveUp = (reason) => (reject(reason), request.abort());
    const timeOut = () => {
      patience *= 2;
      giveUp(new Failure("The assistant is taking too long to answer. Try again."));
    };
    const keepWaiting = () => {
      clearTimeout(timer);
      timer = setTimeout(timeOut, 1000 * patience * (dialog?.clip ? CLIP_SILENCE_SECONDS : SILENCE_SECONDS));
    };
    signal?.addEventListener("abort", () => giveUp(signal.reason));
    request.onload = request.onerror = request.onabort = () => resolve(request);
    request.onprogress = () => {
      keepWaiting();
      const latest = onText && latestEvent(request.response);
      if (latest?.name === "text") onText(latest.data.text);
    };
    request.open(dialog ? "POST" : "GET", new URL(address, BASE));
    if (onText) request.setRequestHeader("Accept", "text/event-stream");
    if (dialog) {
      request.setRequestHeader("Content-Type", "application/json");
      request.upload.onprogress = ({ loaded, total }) => (keepWaiting(), onProgress?.(loaded / total));
    }
    request.send(dialog && JSON.stringify(dialog));
    keepWaiting();
  }).finally(() => clearTimeout(timer));
}

// Each event holds all that the earlier ones did, so only the last whole one counts.
function latestEvent(body) {
  const whole = body.slice(0, Math.max(body.lastIndexOf("\n\n"), 0));
  const [, name, data] = whole.slice(Math.max(whole.lastIndexOf("\nevent: "), 0)).match(/^\n?event: (\w+)\ndata: (.+)$/) ?? [];
  return name && { name, data: JSON.parse(data) };
}

// A refusal is plain JSON, and a proxy's may be anything. A stream that broke off has no answer.
function answerIn({ response }) {
  try {
    const latest = latestEvent(response);
    return latest ? latest.name === "reply" && latest.data : JSON.parse(response);
  } catch {
    return null;
  }
}

// Only a 422 is about what the user sent. Any other text is for the server's owner, or is a proxy's HTML.
function failureOf(status, response, seconds) {
  if (status === 413) return tooLarge();
  if (status === 422) return new Failure(response?.detail ?? "The assistant cannot use this message.", status);
  if (!status && !navigator.onLine) return new Failure("You are offline. Connect to the internet, then try again.");
  if (!status) return new Failure("The assistant cannot be reached. Check your connection, or try again in a moment.");
  const wait = seconds > 90 ? `${Math.ceil(seconds / 60)} minutes` : seconds > 1 ? `${seconds} seconds` : "a moment";
  return new Failure(`The assistant is ${BUSY.includes(status) ? "busy" : "not available right now"}. Try again in ${wait}.`, status);
}
