// The chat as a page of its own. widget.js puts the same chat on another site's page.

import { startChat } from "./chat.js";

await startChat(document.querySelector("main"), { onName: (name) => (document.title = name) });
