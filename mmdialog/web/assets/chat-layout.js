// The chat's fixed parts, and the words that introduce an assistant.

import { icon, iconButton, make } from "./chat-dom.js";
import { BASE } from "./chat-server.js";

// Returns each part by its id.
export function layOut(parent, embedded) {
  const fileInput = (id, properties) => make("input", { id, type: "file", hidden: true, ...properties });
  const group = (id, ariaLabel) => make("div", { id, role: "group", ariaLabel });
  const newLabel = make("span", {}, "New", make("span", { className: "wide" }, " conversation"));
  const header = make("div", { className: "header" },
    !embedded && make("img", { src: new URL("icon.svg", BASE), alt: "", width: 30, height: 30 }),
    make("div", {}, make(embedded ? "h2" : "h1", { id: "name", dir: "auto" }, "Assistant"), make("p", { id: "facts", className: "quiet" })),
    make("button", { id: "new", type: "button", className: "outline", ariaLabel: "New conversation", hidden: true }, icon("add"), newLabel),
    embedded && iconButton("close", "Close the chat", { id: "close" }),
  );
  const scroller = make("div", { id: "scroller", tabIndex: -1 },
    make("section", { id: "welcome", hidden: true },
      make("h2", { id: "greeting", dir: "auto" }),
      make("p", { id: "advice", className: "quiet" }),
      group("examples", "Examples"),
    ),
    make("div", { id: "log", role: "log", ariaLabel: "Conversation" }),
    group("suggestions", "Suggestions"),
  );
  const notices = make("div", { className: "notices" },
    make("div", { id: "undo", className: "notice", role: "status", hidden: true }),
    make("div", { id: "trouble", className: "notice", hidden: true }, make("p", { id: "problem", role: "alert" }), make("span", { id: "remedies" })),
  );
  const composer = make("form", { id: "composer", hidden: true },
    group("filters", "Filters"),
    make("p", { id: "subject", className: "quiet", role: "status" }),
    make("details", { id: "grounding", open: true },
      make("summary", {}, "Context ", make("span", { id: "given", className: "quiet" })),
      make("div", { id: "fields" }),
    ),
    make("div", { className: "box" },
      make("div", { id: "attached" }),
      make("div", { className: "row" },
        iconButton("photo", "Attach a photo", { id: "add-photo" }),
        iconButton("clip", "Attach a clip", { id: "add-clip" }),
        make("textarea", { id: "message", rows: 1, dir: "auto", ariaLabel: "Message", placeholder: "Write a message", enterKeyHint: "send" }),
        iconButton("send", "Send", { id: "send", type: "submit" }),
      ),
    ),
    fileInput("photo-file", { accept: "image/*,.heic,.heif", multiple: true }),
    fileInput("clip-file", { accept: "video/*,.mkv" }),
  );
  parent.replaceChildren(make("div", { id: "chat" }, header, scroller, notices, composer));
  return Object.fromEntries([...parent.querySelectorAll("[id]")].map((part) => [part.id, part]));
}

export function introduce(parts, { name, greeting, products, examples, accepts: { photos, clips, streams } }) {
  parts.name.textContent = name;
  parts.facts.textContent = products ? `${products.toLocaleString("en")} product${products > 1 ? "s" : ""}` : "";
  parts.greeting.textContent = greeting || (products ? "What are you looking for?" : streams.length ? "Ask about a video" : "Say something");
  parts.greeting.classList.toggle("long", greeting.length > 60);
  parts.advice.textContent =
    (clips && `Attach a clip${photos ? " or a photo" : ""}, then ask what happens in it.`) ||
    (streams.length && "This run was trained on ready-made features, so it takes a .npy file for each stream instead of a clip.") ||
    (photos ? "Describe it in your own words, or attach a photo." : `Write in your own words${examples.length ? ", or try an example" : ""}.`);
  parts["add-photo"].hidden = !photos;
  parts["add-clip"].hidden = !clips;
  parts.new.hidden = parts.composer.hidden = false;
}
