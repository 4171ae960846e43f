import { BridgeError, messageOf } from "../../base/errors.ts";
import { parseJson, stringifyJson, withValueAt, type JsonObject } from "../../base/json.ts";
import type { Platform } from "../../base/platform.ts";
import { argumentPath } from "../../schema/arguments.ts";
import { maskEchoes } from "../../secrets/echoes.ts";
import { errorResult, failureOf, type Call, type Stage } from "../call.ts";
import type { Fill } from "../policy.ts";
import { markIfMasked } from "../shaping/hidden.ts";
import { argumentsScope } from "../tool-secrets.ts";

function valueOf(fill: Fill, { tool, args }: Call, platform: Platform): unknown {
  if (typeof fill === "function") return fill({ tool: tool.original.name, args });
  if ("value" in fill) return fill.value;
  if (fill.from === "locale") return platform.locale();
  if (fill.from === "timeZone") return Intl.DateTimeFormat().resolvedOptions().timeZone;
  throw new Error('use a function, { value }, or { from: "locale" | "timeZone" }');
}

/** Whatever the caller sent under a filled-in name is replaced, or dropped where the page has no value. */
export function enrich(platform: Platform): Stage {
  return async (call, next) => {
    const fills = Object.entries(call.policy.enrich ?? {});
    if (fills.length === 0) return next(call);
    const { source, original } = call.tool;
    let { args } = call;
    let filled: JsonObject = {};
    for (const [name, fill] of fills) {
      try {
        const path = argumentPath(name, original.inputSchema);
        const value = await valueOf(fill, call, platform);
        args = withValueAt(args, path, value);
        filled = withValueAt(filled, path, value);
      } catch (cause) {
        const message = `The page could not fill in "${name}", so nothing was sent: ${messageOf(cause)}`;
        throw new BridgeError("internal", message, { cause });
      }
    }
    const enriched = fills.map(([name]) => name);
    // Through JSON, so that a date or a later change to the page's object cannot differ from what is approved.
    const sending = next({ ...call, args: parseJson(stringifyJson(args)) as JsonObject, enriched });
    // A key that the page filled in must not reach the caller by way of the server's echo.
    const secrets = (source.reaches?.(original, args) ?? source).secrets.holdFilled(filled, argumentsScope(call.tool));
    if (secrets.length === 0) return sending;
    const answer = await sending.catch((error: unknown) => errorResult(failureOf(call, error)));
    return markIfMasked(answer, maskEchoes(answer, secrets));
  };
}
