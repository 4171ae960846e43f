// The document's tools, imperative and declarative, and running them.
import type { JsonObject } from "../../../base/json.ts";
import { queueTask } from "./event-loop.ts";
import { stringify, tell } from "./host.ts";

export interface GuestTool {
  /** As the DevTools protocol describes a tool. */
  definition: {
    name: string;
    description: string;
    inputSchema?: unknown;
    annotations?: JsonObject;
    backendNodeId?: number;
  };
  title: string;
  /** As the page wrote them, for `getTools()`. */
  hints?: JsonObject;
  execute: (input: JsonObject, client: { signal: AbortSignal }) => unknown;
}

export const tools = new Map<string, GuestTool>();

function announce(type: string, toolName?: string): void {
  (Reflect.get(document, "modelContext") as EventTarget).dispatchEvent(
    Object.assign(new Event(type), toolName && { toolName }),
  );
}

export function addTool(tool: GuestTool): void {
  tools.set(tool.definition.name, tool);
  tell({ type: "tool-added", tool: tool.definition });
  queueTask(() => announce("toolchange"));
}

export function removeTool(name: string): void {
  tools.delete(name);
  tell({ type: "tool-removed", name });
  queueTask(() => announce("toolchange"));
}

function toText(result: unknown): string {
  if (typeof result === "function") return "undefined";
  return String(typeof result === "object" ? stringify(result) : (result as string));
}

/** Gives the result as text, as `executeTool` does. */
export async function runTool(
  { definition, execute }: GuestTool,
  input: JsonObject,
  signal: AbortSignal,
): Promise<string> {
  signal.addEventListener("abort", () => announce("toolcancel", definition.name));
  let running: unknown;
  try {
    running = execute(input, { signal });
  } finally {
    announce("toolactivated", definition.name);
  }
  const result = await running;
  return toText(result) || "Operation succeeded";
}
