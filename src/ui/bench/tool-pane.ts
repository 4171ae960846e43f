import { signal } from "@preact/signals-core";
import { messageOf } from "../../base/errors.ts";
import { parseJson, type JsonObject } from "../../base/json.ts";
import type { CallToolResult } from "../../base/protocol.ts";
import type { BridgeTool } from "../../bridge/call.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import { errorNotice, labelled } from "../kit/controls.ts";
import { el, when } from "../kit/dom.ts";
import { policyButton } from "../policy/policy-button.ts";
import { resultView } from "../result/result-view.ts";
import type { Context } from "../shell/navigation.ts";

export function toolPane({ app }: Context, _server: RemoteServer, tool: BridgeTool): HTMLElement {
  const result = signal<CallToolResult | undefined>();
  const error = signal("");
  const input = el("textarea", { class: "mono", rows: 6, value: "{}" });
  async function run(event: Event): Promise<void> {
    event.preventDefault();
    try {
      error.value = "";
      result.value = await app.bridge.call(tool.name, parseJson(input.value) as JsonObject, { caller: "person" });
    } catch (caught) {
      error.value = `The arguments are not JSON: ${messageOf(caught)}`;
    }
  }
  return el(
    "form",
    { class: "pad stack", onsubmit: run },
    el("div", { class: "row" }, el("h2", { class: "grow" }, tool.original.name), policyButton(app, tool)),
    el("p", {}, tool.original.description),
    labelled("Arguments", input),
    errorNotice(error),
    el("div", {}, el("button", { class: "primary" }, "Run")),
    when(
      () => result.value,
      (answer) => el("section", { "aria-label": "Result" }, resultView(answer)),
    ),
  );
}
