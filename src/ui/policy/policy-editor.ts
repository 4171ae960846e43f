import type { App } from "../../app/app.ts";
import type { ToolSource } from "../../bridge/call.ts";
import { button } from "../kit/controls.ts";
import { dialogActions, showDialog } from "../kit/dialog.ts";
import { el } from "../kit/dom.ts";
import { accessSetting } from "./access-setting.ts";
import { cacheSetting } from "./cache-setting.ts";
import { enrichSetting } from "./enrich-setting.ts";
import { limitsSetting } from "./limits-setting.ts";
import { notSecretSetting } from "./not-secret-setting.ts";
import { redactSetting } from "./redact-setting.ts";
import { addPendingRules } from "./rule-list.ts";
import { policyScope } from "./scope.ts";

/** Every setting of a source, or of one of its tools. Each change takes effect at once. */
export function policyEditor(app: App, source: ToolSource, toolName?: string): HTMLElement {
  const scope = policyScope(app, source, toolName);
  return el(
    "div",
    { class: "stack policy" },
    accessSetting(scope),
    cacheSetting(scope),
    limitsSetting(scope),
    enrichSetting(scope),
    redactSetting(scope),
    notSecretSetting(scope),
  );
}

export function showPolicy(app: App, source: ToolSource, toolName?: string): Promise<unknown> {
  return showDialog({
    title: `Policy for ${toolName ?? source.alias.peek()}`,
    wide: true,
    body(close) {
      const editor = policyEditor(app, source, toolName);
      // Everything else here saves by itself, so a typed rule looks saved too.
      return [editor, dialogActions(button("Done", () => addPendingRules(editor) && close()))];
    },
  });
}
