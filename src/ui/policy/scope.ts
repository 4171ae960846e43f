import type { App } from "../../app/app.ts";
import type { BridgeTool, ToolSource } from "../../bridge/call.ts";
import { ownPolicy, type Policy } from "../../bridge/policy.ts";

/** What a policy editor edits: a whole source, or one of its tools. */
export interface PolicyScope {
  app: App;
  source: ToolSource;
  /** Absent for the whole source. */
  toolName?: string;
  /** The tools that it covers now. */
  tools: () => BridgeTool[];
  get: <K extends keyof Policy>(key: K) => Policy[K];
  set: <K extends keyof Policy>(key: K, value: Policy[K]) => void;
}

export function policyScope(app: App, source: ToolSource, toolName?: string): PolicyScope {
  return {
    app,
    source,
    toolName,
    tools: () =>
      [...app.bridge.catalogue.toolsOf(source).values()].filter(
        ({ original }) => toolName === undefined || original.name === toolName,
      ),
    get: (key) => (toolName === undefined ? source.policy.value : ownPolicy(source.policy.value, toolName))?.[key],
    set: (key, value) => app.setPolicy(source, toolName, key, value),
  };
}
