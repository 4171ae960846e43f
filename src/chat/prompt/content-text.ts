import { isRecord, looksLikeJson, stringifyJson, tryParseJson } from "../../base/json.ts";
import type { CallToolResult } from "../../base/protocol.ts";
import { HIDDEN_NOTE } from "../../bridge/shaping/hidden.ts";

/** A content block, or a resource's contents, for a model that reads only text. */
export function contentText(block: unknown): string {
  if (!isRecord(block)) return "";
  if (typeof block.text === "string") return block.text;
  if (block.type === "resource") return contentText(block.resource);
  const facts = [block.type, block.mimeType, block.name, block.uri].filter((fact) => typeof fact === "string");
  return `[${facts.join(" ")}: not text, so not shown here]`;
}

const isJson = (text: string): boolean => looksLikeJson(text) && tryParseJson(text) !== undefined;

export function resultText(result: CallToolResult): string {
  const parts = result.content.map(contentText);
  // Servers are asked to repeat structured content as text, but some give only a summary.
  if (result.structuredContent !== undefined && !parts.some(isJson)) {
    parts.push(stringifyJson(result.structuredContent));
  }
  // A long result is cut to fit the model, so the note goes first.
  const noteAt = parts.indexOf(HIDDEN_NOTE);
  if (noteAt > 0) parts.unshift(...parts.splice(noteAt, 1));
  return (result.isError ? "Error: " : "") + (parts.join("\n") || "(empty)");
}
