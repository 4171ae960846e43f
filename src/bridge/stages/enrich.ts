import { BridgeError, messageOf } from "../../base/errors.ts";
import { parseJson, stringifyJson, withValueAt, type JsonObject } from "../../base/json.ts";
import type { Call, Stage } from "../call.ts";
import { argumentPath, type Fill } from "../policy.ts";

function valueOf(fill: Fill, { tool, args }: Call): unknown {
  if (typeof fill === "function") return fill({ tool: tool.original.name, args });
  if ("value" in fill) return fill.value;
  if (fill.from === "locale") return navigator.language;
  if (fill.from === "timeZone") return Intl.DateTimeFormat().resolvedOptions().timeZone;
  throw new Error('use a function, { value }, or { from: "locale" | "timeZone" }');
}

/** Whatever the caller sent under a filled-in name is replaced, or dropped where the page has no value. */
export const enrich: Stage = async (call, next) => {
  const fills = Object.entries(call.policy.enrich ?? {});
  if (fills.length === 0) return next(call);
  let { args } = call;
  for (const [name, fill] of fills) {
    try {
      args = withValueAt(args, argumentPath(name, call.tool.original.inputSchema), await valueOf(fill, call));
    } catch (cause) {
      throw new BridgeError(
        "internal",
        `The page could not fill in "${name}", so nothing was sent: ${messageOf(cause)}`,
        { cause },
      );
    }
  }
  // Through JSON, so that a date or a later change to the page's object cannot differ from what is approved.
  return next({ ...call, args: parseJson(stringifyJson(args)) as JsonObject, enriched: fills.map(([name]) => name) });
};
