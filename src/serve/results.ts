import type { JsonObject } from "../base/json.ts";
import type { CallToolResult } from "../base/protocol.ts";
import { textResult } from "../bridge/call.ts";

export const failedResult = (text: string): CallToolResult => ({ ...textResult(text), isError: true });

export const dataResult = (data: JsonObject): CallToolResult => ({
  ...textResult(JSON.stringify(data)),
  structuredContent: data,
});

export const withNote = (result: CallToolResult, text: string): CallToolResult => ({
  ...result,
  content: [...result.content, { type: "text", text }],
});
