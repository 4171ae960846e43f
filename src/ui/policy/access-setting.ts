// Whether agents see a tool, and whether its calls ask, go ahead or are refused.
import { computed } from "@preact/signals-core";
import { messageOf } from "../../base/errors.ts";
import { jsonEqual } from "../../base/json.ts";
import { count } from "../../base/text.ts";
import { isReadOnly, type BridgeTool } from "../../bridge/call.ts";
import { grantKey } from "../../bridge/grants.ts";
import { button, checkbox, labelled, select } from "../kit/controls.ts";
import { el, when, type Child } from "../kit/dom.ts";
import type { PolicyScope } from "./scope.ts";

export function accessSetting({ app, source, toolName, tools, get, set }: PolicyScope): Child {
  const { grants } = app.bridge;
  const isGranted = (tool: BridgeTool): boolean =>
    jsonEqual(grants.all.value.get(grantKey(tool))?.definition, tool.original);
  const report = (error: unknown): void => app.reportProblem(`The grants could not be saved: ${messageOf(error)}`);
  const mode = computed(() => {
    if (get("consent") === "block") return "block";
    return tools().length > 0 && tools().every(isGranted) ? "allow" : "ask";
  });

  // Allowing is a grant for the definitions as they are now, so a tool that changes, or a new one, still asks.
  function choose(chosen: "ask" | "allow" | "block"): void {
    const wasBlocked = mode.peek() === "block";
    set("consent", chosen === "block" ? chosen : undefined);
    if (chosen === "allow") grants.grant(tools()).catch(report);
    if (chosen === "ask" && (!wasBlocked || mode.peek() === "allow")) {
      grants
        .revoke(
          ({ sourceId, definition }) => sourceId === source.id && (toolName ?? definition.name) === definition.name,
        )
        .catch(report);
    }
  }

  const choices = [
    ["ask", "Ask"],
    ["allow", toolName ? "Allow" : "Allow its present tools"],
    ["block", "Block"],
  ] as const;
  const hint = (): string => {
    if (toolName && source.policy.value.consent === "block") return "Its whole server is blocked.";
    return {
      ask: "Each call asks, unless you chose Always allow.",
      allow: "A changed definition asks again.",
      block: "Calls are refused without asking.",
    }[mode.value];
  };
  const readOnly = computed(() =>
    toolName ? [] : tools().filter((tool) => isReadOnly(tool.original) && !isGranted(tool)),
  );
  return [
    checkbox(
      "Visible to agents and the chat",
      () => get("enabled") !== false,
      (visible) => set("enabled", visible ? undefined : false),
    ),
    el("div", { class: "fields" }, labelled("Consent", select(choices, mode, choose), hint)),
    when(
      () => mode.value === "ask" && readOnly.value.length,
      (amount) =>
        el(
          "div",
          { class: "row" },
          button(`Allow ${count(amount, "read-only tool")}`, () => grants.grant(readOnly.peek()).catch(report)),
          el("small", {}, "Read-only is the server's claim, and a read can still reveal secrets."),
        ),
    ),
  ];
}
