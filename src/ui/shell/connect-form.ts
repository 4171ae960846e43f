import { signal } from "@preact/signals-core";
import type { NewServer } from "../../app/servers.ts";
import { messageOf } from "../../base/errors.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import { errorNotice, textInput } from "../kit/controls.ts";
import { el } from "../kit/dom.ts";
import type { Context } from "./navigation.ts";

/** The server last typed, while it has never answered. Typing another address corrects it. */
let unproven: RemoteServer | undefined;

/** Adds a server and shows it. Throws at once where the address cannot be one. */
export function openServer({ app, nav }: Context, added: NewServer): Promise<RemoteServer> {
  const server = app.servers.add(added);
  nav.go({ server, tab: "Tools" });
  return app.servers.settle(server).then((settled) => {
    if (settled !== server) nav.go({ server: settled });
    return settled;
  });
}

function isTypo({ connection, identity }: RemoteServer): boolean {
  return connection.state.peek().status === "failed" && !connection.info.peek() && !identity.peek();
}

export function connectForm(context: Context): HTMLElement {
  const { app, nav } = context;
  const error = signal("");

  async function connect(event: Event): Promise<void> {
    event.preventDefault();
    const typed = nav.typedUrl.peek();
    const known = app.bridge.servers.peek();
    error.value = "";
    try {
      const opening = openServer(context, { url: typed });
      if (unproven && unproven !== nav.server.peek() && isTypo(unproven)) app.servers.remove(unproven);
      const server = await opening;
      if (!known.includes(server)) unproven = server;
      if (server.connection.state.peek().status !== "failed" && nav.typedUrl.peek() === typed) nav.typedUrl.value = "";
    } catch (caught) {
      error.value = messageOf(caught);
    }
  }

  const isFirst = app.bridge.servers.peek().length === 0;
  const field = textInput(nav.typedUrl, {
    "aria-label": "Server URL",
    "aria-invalid": () => error.value !== "",
    placeholder: isFirst ? "https://example.com/mcp" : "Add a server by URL",
    inputmode: "url",
    class: "grow",
    autofocus: isFirst,
  });
  return el(
    "form",
    { class: "connect", onsubmit: connect },
    el("div", { class: "row" }, field, el("button", { class: "primary" }, "Connect")),
    errorNotice(error),
  );
}
