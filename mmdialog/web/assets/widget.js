// Puts a chat button on any page: <script src="https://HOST/widget.js" async></script>
// A classic script, so that one plain tag is enough. The chat itself is fetched when the panel first opens.

(() => {
  const TAG = "mmdialog-widget";
  const script = document.currentScript;
  const address = (name) => new URL(name, script.src).href;
  const { label = "Ask us", side, color } = script.dataset;
  const OPEN_KEY = `mmdialog open ${address(".")}`;
  const LOAD_SECONDS = 30;
  // widget.css has the same query.
  const phone = matchMedia("(max-width: 560px), (max-height: 480px)");

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function styled(root, name) {
    return new Promise((onload, onerror) => root.append(make("link", { rel: "stylesheet", href: address(name), onload, onerror })));
  }

  // To the shop's handlers, the target is no text field, so they would take "/" or a space for a shortcut. Each key is
  // stopped at the window, where it arrives first, and the widget gets a copy that cannot leave the shadow root.
  function keepKeysFromPage(host) {
    const divert = (event) => {
      if (event.target !== host) return;
      event.stopImmediatePropagation();
      const { key, shiftKey, isComposing } = event;
      const copy = new KeyboardEvent(event.type, { key, shiftKey, isComposing, bubbles: true, cancelable: true });
      if (!event.composedPath()[0].dispatchEvent(copy)) event.preventDefault();
    };
    for (const type of ["keydown", "keypress", "keyup"]) addEventListener(type, divert, true);
    for (const type of ["beforeinput", "input", "paste", "copy", "cut", "dragover", "drop", "wheel", "touchmove"]) {
      host.addEventListener(type, (event) => event.stopPropagation(), { passive: true });
    }
  }

  // Storage may be blocked.
  function remembered(use) {
    try {
      return use(sessionStorage);
    } catch {}
  }

  async function mount() {
    const isThisOne = (each) => each.shadowRoot && each.dataset.assistant === address(".");
    if ([...document.querySelectorAll(TAG)].some(isThisOne)) return;
    const host = document.body.appendChild(document.createElement(TAG));
    host.dataset.assistant = address(".");
    const root = host.attachShadow({ mode: "open" });
    const launcher = make("button", { id: "launcher", type: "button", ariaHasPopup: "dialog", onclick: () => open(true) }, label);
    const panel = make("dialog", { ariaLabel: label });
    // A popover is in the top layer, above any z-index and out of reach of the page's transforms and clipping.
    const layer = make("div", { id: "layer", popover: "manual", lang: "en", dir: "ltr" }, launcher, panel);
    layer.classList.toggle("left", side === "left");
    if (color && CSS.supports("color", `oklch(from ${color} l c h)`)) {
      layer.classList.add("branded");
      layer.style.setProperty("--brand", color);
    }
    let chat, loading;

    function show(focus) {
      launcher.hidden = true;
      // Full screen, the panel is modal. Beside the page, it leaves the page in use.
      if (phone.matches) panel.showModal();
      else if (focus) panel.show();
      else panel.open = true;
    }

    function close() {
      panel.close();
      launcher.hidden = false;
      launcher.focus();
      remembered((storage) => storage.removeItem(OPEN_KEY));
    }

    async function loadChat(focus) {
      const status = make("p", { role: "status" }, "Loading...");
      const closer = make("button", { type: "button", onclick: close }, "Close");
      panel.replaceChildren(make("div", { id: "loading" }, status, closer));
      if (focus) closer.focus();
      const complain = () => (status.textContent = "The chat could not be loaded. Check your connection, then reload this page.");
      const timer = setTimeout(complain, 1000 * LOAD_SECONDS);
      try {
        const [{ startChat }] = await Promise.all([import(address("chat.js")), styled(root, "chat.css")]);
        chat = await startChat(panel, { onClose: close, focus: panel.matches(":focus-within") });
      } catch (error) {
        complain();
        loading = null;
        console.error(`mmdialog: is the server running, and was it started with --allow-origin ${location.origin}?`, error);
      }
      clearTimeout(timer);
    }

    function open(focus) {
      show(focus);
      remembered((storage) => storage.setItem(OPEN_KEY, "yes"));
      loading ??= loadChat(focus);
      chat?.showLatest();
      chat?.refocus();
    }

    panel.onkeydown = (event) => {
      if (event.key === "Escape" && !event.isComposing) event.preventDefault(), close();
    };
    // A phone's Back gesture. A file input fires this event too, when its picker is dismissed.
    panel.oncancel = (event) => event.target === panel && close();
    phone.addEventListener("change", () => panel.open && (panel.close(), show(false)));
    keepKeysFromPage(host);

    await styled(root, "widget.css");
    root.append(layer);
    layer.showPopover?.();
    // On a phone, the panel would cover the page that the shopper has just asked for.
    if (!phone.matches && remembered((storage) => storage.getItem(OPEN_KEY))) open(false);
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", mount);
  else mount();
})();
