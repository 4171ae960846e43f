// Writing a request by hand, or editing one from the log and sending it again.
import { signal } from "@preact/signals-core";
import type { App } from "../../app/app.ts";
import { messageOf } from "../../base/errors.ts";
import { isRecord, parseJson, stringifyJson, valueAt, type JsonObject } from "../../base/json.ts";
import { qualifiedName } from "../../base/names.ts";
import { MASK } from "../../secrets/names.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import { RpcError, type Message } from "../../mcp/jsonrpc.ts";
import { button, errorNotice, labelled, textInput } from "../kit/controls.ts";
import { dialogActions, showDialog } from "../kit/dialog.ts";
import { el, when } from "../kit/dom.ts";
import { jsonTree } from "../result/json-tree.ts";

/** A tool is called the one way that tools are, so that it is recorded and clears the cache. */
async function send(
  { bridge }: App,
  server: RemoteServer,
  method: string,
  params: JsonObject,
  signal: AbortSignal,
): Promise<unknown> {
  const name = qualifiedName(server.alias.peek(), String(params.name));
  if (method === "tools/call" && bridge.catalogue.find(name)) {
    return bridge.call(name, (params.arguments ?? {}) as JsonObject, {
      caller: "person",
      skipValidation: true,
      signal,
    });
  }
  if (method.startsWith("notifications/")) return server.connection.notify(method, params).then(() => "Accepted.");
  return server.connection.request(method, params, { signal }).catch((error: unknown) => {
    if (error instanceof RpcError) return { error: { code: error.rpcCode, message: error.reason, data: error.data } };
    throw error;
  });
}

/** What the client adds to each request by itself. */
function withoutOwnMeta({ _meta, ...params }: JsonObject): JsonObject {
  const kept = Object.entries(isRecord(_meta) ? _meta : {}).filter(
    ([key]) => key !== "progressToken" && !key.startsWith("io.modelcontextprotocol/"),
  );
  return kept.length > 0 ? { ...params, _meta: Object.fromEntries(kept) } : params;
}

export async function showRawRequest(app: App, server: RemoteServer, from?: Message): Promise<void> {
  const method = signal(from?.method ?? "tools/list");
  const error = signal("");
  const reply = signal<{ value: unknown } | undefined>();
  const busy = signal(false);
  const closing = new AbortController();
  const params = el("textarea", {
    class: "mono",
    rows: 8,
    spellcheck: "false",
    value: stringifyJson(withoutOwnMeta(from?.params ?? {}), 2),
  });

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    if (busy.peek()) return;
    [error.value, reply.value, busy.value] = ["", undefined, true];
    try {
      const parsed = parseJson(params.value.trim() || "{}");
      if (!isRecord(parsed)) throw new Error("The params must be a JSON object.");
      if (stringifyJson(valueAt(parsed, ["arguments"]) ?? "").includes(MASK))
        throw new Error(`A secret is masked as ${MASK}. Type it again before sending.`);
      reply.value = { value: server.scrub(await send(app, server, method.peek().trim(), parsed, closing.signal)) };
    } catch (caught) {
      error.value = caught instanceof SyntaxError ? `The params are not JSON: ${caught.message}` : messageOf(caught);
    }
    busy.value = false;
  }

  await showDialog({
    title: `Raw request to ${server.alias.peek()}`,
    wide: true,
    body: (close) => [
      el(
        "form",
        {
          class: "stack",
          onsubmit: submit,
          onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit(event),
        },
        labelled("Method", textInput(method, { class: "mono", required: true })),
        labelled(
          "Params",
          params,
          "JSON, sent unchecked. The id, the session and the protocol's own headers and _meta are added.",
        ),
        errorNotice(error),
        dialogActions(
          button("Close", () => close()),
          el("button", { class: "primary", "aria-disabled": busy }, "Send"),
        ),
      ),
      when(
        () => reply.value,
        ({ value }) => el("section", { "aria-label": "Reply" }, jsonTree(value)),
      ),
    ],
  });
  closing.abort();
}
