// A server's question to the person: https://modelcontextprotocol.io/specification/2026-07-28/client/elicitation
import { asRecord } from "../../base/json.ts";
import type { Elicitation, ElicitationAnswer } from "../../base/protocol.ts";
import { looksSecret } from "../../secrets/names.ts";
import { clip } from "../../base/text.ts";
import { openableUrl } from "../../base/url.ts";
import type { Validate } from "../../schema/verdict.ts";
import { button, notice } from "../kit/controls.ts";
import { dialogActions, showDialog } from "../kit/dialog.ts";
import { el, type Child } from "../kit/dom.ts";
import { schemaForm } from "./form.ts";

export interface ElicitationOptions {
  serverName: string;
  request: Elicitation;
  validate: Validate;
  /** Closes the dialog, which then answers "cancel". */
  signal?: AbortSignal;
  parent?: ParentNode;
}

type Close = (answer?: ElicitationAnswer) => void;

function actions(close: Close, accept: Child): HTMLElement {
  const row = dialogActions(
    button("Cancel", () => close(), { class: "quiet", title: "Close this without deciding" }),
    button("Decline", () => close({ action: "decline" }), { title: "Tell the server no" }),
    accept,
  );
  row.classList.add("elicitation-actions");
  return row;
}

function formQuestion(requestedSchema: unknown, validate: Validate, close: Close): Child {
  const schema = asRecord(requestedSchema);
  const submit = async (): Promise<void> => {
    const content = form.value.value;
    if ((await form.check()) === "ok") close({ action: "accept", content });
  };
  const heading = el("h3", {}, "Your answer");
  const whenEmpty = "There is nothing to fill in.";
  const form = schemaForm({ schema, validate, heading, whenEmpty, allDefaults: true, onSubmit: () => void submit() });
  return [
    Object.keys(asRecord(schema.properties)).some(looksSecret) &&
      notice("warn", "This seems to ask for a secret. MCP forbids servers to do that in a form."),
    form.element,
    actions(close, button("Accept", submit, { class: "primary" })),
  ];
}

function urlQuestion(address: string, close: Close): Child {
  const url = openableUrl(address);
  if (!url) {
    return [
      el("code", { class: "elicitation-url" }, address),
      notice("bad", "Gangway opens only https addresses, and http ones on this device."),
      actions(close, null),
    ];
  }
  const open = (): void => {
    window.open(url.href, "_blank", "noopener,noreferrer");
    close({ action: "accept" });
  };
  const hostEnd = url.href.indexOf("/", url.protocol.length + 2);
  const hostStart = hostEnd - url.host.length;
  return [
    el(
      "p",
      {},
      "It wants you to open a page at ",
      el("strong", {}, url.host),
      ". Gangway sees nothing that you do there.",
    ),
    el(
      "code",
      { class: "elicitation-url" },
      url.href.slice(0, hostStart),
      el("strong", {}, url.host),
      url.href.slice(hostEnd),
    ),
    /(?:^|\.)xn--/.test(url.hostname) &&
      notice("warn", "This host's name uses Punycode, which can imitate another site's."),
    (url.username || url.password) !== "" &&
      notice("warn", "The text before the @ is not the host, and may be there to mislead."),
    actions(close, button("Open the page", open, { class: "primary" })),
  ];
}

export async function askElicitation(options: ElicitationOptions): Promise<ElicitationAnswer> {
  const { serverName, request, validate, signal, parent } = options;
  const answer = await showDialog<ElicitationAnswer>({
    title: `${clip(serverName, 80)} asks you`,
    signal,
    parent,
    body: (close) => [
      // The message takes the focus, so a key that was meant for something else answers nothing.
      el("p", { class: "elicitation-message", tabindex: -1, autofocus: true }, clip(request.message, 20_000)),
      request.mode === "url" ? urlQuestion(request.url, close) : formQuestion(request.requestedSchema, validate, close),
    ],
  });
  return answer ?? { action: "cancel" };
}
