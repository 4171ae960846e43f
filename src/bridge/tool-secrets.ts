// What a tool's definition and policy say about the secrets in its calls.
import type { Path } from "../base/json.ts";
import { maskAddress } from "../secrets/address.ts";
import { resultScope, scopeOf, type SecretScope } from "../secrets/fields.ts";
import type { BridgeTool, ToolSource } from "./call.ts";
import { ownPolicy } from "./policy.ts";

type SourceTool = Pick<BridgeTool, "source" | "original">;

export function notSecretFor(source: ToolSource, toolName?: string): string[] {
  const policy = source.policy.value;
  const own = toolName === undefined ? undefined : ownPolicy(policy, toolName);
  return [...(policy.notSecret ?? []), ...(own?.notSecret ?? [])];
}

/** `path` is where a message holds the arguments, if they are not the whole value. */
export function argumentsScope(tool: SourceTool, path?: Path): SecretScope {
  return scopeOf(tool.original.inputSchema, notSecretFor(tool.source, tool.original.name), path);
}

export function resultsScope(tool: SourceTool): SecretScope {
  return resultScope(tool.original.outputSchema, notSecretFor(tool.source, tool.original.name));
}

/** A source's address, or another of its URLs, as it may leave the machine. */
export function exportedAddress(source: ToolSource, url = source.id): string {
  return source.remote ? maskAddress(url, source.policy.peek().notSecret) : url;
}
