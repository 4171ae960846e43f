import { signal } from "@preact/signals-core";
import type { NewServer } from "../../app/servers.ts";
import { messageOf } from "../../base/errors.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import { errorNotice, textInput } from "../kit/controls.ts";
import { el } from "../kit/dom.ts";
import type { Context } from "./navigation.ts";

/** Adds a server and shows it. One that was given without its path is followed to where it does answer. */
export async function openServer(context: Context, added: NewServer): Promise<RemoteServer> {
  const { app, nav } = context;
  const hasPolicies = Object.keys(app.policies.current.peek()).length > 0;
  const server = hasPolicies
    ? (await import("../server-lists/add-servers.ts")).addTyped(app, added)
    : app.servers.add(added);
  nav.go({ server, tab: "Tools" });
  await server.connection.settled();
  const url = await app.bridge.findEndpoint(server);
  if (!url || !app.bridge.servers.peek().includes(server)) return server;
  // One that has credentials or has worked is no slip of the pen, and is the person's to remove.
  if (!server.identity.peek() && !server.options.remembered) app.servers.remove(server);
  return openServer(context, { url });
}

export function connectForm(context: Context): HTMLElement {
  const { app, nav } = context;
  const error = signal("");

  async function connect(event: Event): Promise<void> {
    event.preventDefault();
    const typed = nav.typedUrl.peek();
    error.value = "";
    try {
      const server = await openServer(context, { url: typed });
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
