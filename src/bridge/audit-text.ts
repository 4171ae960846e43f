// A call's arguments and result as an audit record keeps them: masked, and cut to size.
import { jsonSize, stringifyJson } from "../base/json.ts";
import { maskResult } from "../secrets/mask.ts";
import type { CallToolResult } from "../base/protocol.ts";
import { clip } from "../base/text.ts";

/** A record keeps this many characters of the arguments, and as many of the result. */
export const RECORDED_CHARS = 32_000;

const DEEPEST = 100;

/** A value cut down to about `budget` characters, at a cost that does not grow with the rest of it. */
function abridge(value: unknown, budget = { left: RECORDED_CHARS }, depth = 0): unknown {
  if (typeof value !== "object" || value === null) {
    // A long text leaves room for what comes after it.
    const kept =
      typeof value === "string" && value.length > budget.left
        ? clip(value, Math.max(Math.floor(budget.left * 0.75), 40))
        : value;
    budget.left -= jsonSize(kept);
    return kept;
  }
  const kept: [string, unknown][] = [];
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    if (budget.left < 0 || depth === DEEPEST) {
      kept.push(["…", "…"]);
      break;
    }
    budget.left -= String(key).length + 4;
    kept.push([clip(String(key), 200), abridge(Reflect.get(value, key), budget, depth + 1)]);
  }
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

export function argumentsText(masked: unknown): string {
  return stringifyJson(abridge(masked));
}

/** `secrets` are those that the call sent, which the result may echo. */
export function resultText({ content, isError, structuredContent, _meta }: CallToolResult, secrets: unknown[]): string {
  const blocks = content.map((block) =>
    "data" in block && typeof block.data === "string" ? { ...block, data: clip(block.data, 40) } : block,
  );
  const kept = abridge({ isError, content: blocks, structuredContent, _meta }) as CallToolResult;
  try {
    return stringifyJson(maskResult(kept, secrets));
  } catch {
    return stringifyJson({
      isError,
      content: [{ type: "text", text: "Not kept: it nests too deeply to be searched for secrets." }],
    });
  }
}
