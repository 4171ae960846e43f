import type { App } from "../../app/app.ts";
import type { BridgeTool } from "../../bridge/call.ts";
import { button } from "../kit/controls.ts";

/** Opens a tool's policy, or its whole source's where no tool is named. */
export function policyButton(
  app: App,
  { source, original }: Pick<BridgeTool, "source"> & Partial<BridgeTool>,
  label = "Policy",
): HTMLElement {
  async function open(): Promise<void> {
    await (await import("./policy-editor.ts")).showPolicy(app, source, original?.name);
  }
  return button(label, open, { class: "small" });
}
