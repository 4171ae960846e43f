import { isRecord, stringifyJson } from "../../base/json.ts";
import type { CallToolResult } from "../../base/protocol.ts";

/** A content block, or a resource's contents, for a model that reads only text. */
export function contentText(block: unknown): string {
  if (!isRecord(block)) return "";
  if (typeof block.text === "string") return block.text;
  if (block.type === "resource") return contentText(block.resource);
  const facts = [block.type, block.mimeType, block.name, block.uri].filter((fact) => typeof fact === "string");
  return `[${facts.join(" ")}: not text, so not shown here]`;
}

export function resultText(result: CallToolResult): string {
  const parts = result.content.map(contentText);
  // Servers are asked to repeat structured content as text, but some give only a summary.
  if (result.structuredContent !== undefined && !parts.some((part) => /^\s*[[{]/.test(part))) {
    parts.push(stringifyJson(result.structuredContent));
  }
  return (result.isError ? "Error: " : "") + (parts.join("\n") || "(empty)");
}
