import { BridgeError, messageOf } from "../../base/errors.ts";
import { parseJson, stringifyJson, withValueAt, type JsonObject } from "../../base/json.ts";
import { argumentPath } from "../../schema/arguments.ts";
import { maskEchoes } from "../../secrets/mask.ts";
import { maskSecrets } from "../../secrets/names.ts";
import { errorResult, failureOf, type Call, type Stage } from "../call.ts";
import type { Fill } from "../policy.ts";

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
  const { inputSchema } = call.tool.original;
  let { args } = call;
  let filled: JsonObject = {};
  for (const [name, fill] of fills) {
    try {
      const [path, value] = [argumentPath(name, inputSchema), await valueOf(fill, call)];
      [args, filled] = [withValueAt(args, path, value), withValueAt(filled, path, value)];
    } catch (cause) {
      throw new BridgeError(
        "internal",
        `The page could not fill in "${name}", so nothing was sent: ${messageOf(cause)}`,
        { cause },
      );
    }
  }
  const enriched = fills.map(([name]) => name);
  // Through JSON, so that a date or a later change to the page's object cannot differ from what is approved.
  const sending = next({ ...call, args: parseJson(stringifyJson(args)) as JsonObject, enriched });
  // A key that the page filled in must not reach the caller by way of the server's echo.
  const secrets: unknown[] = [];
  maskSecrets(filled, inputSchema, secrets);
  if (secrets.length === 0) return sending;
  return maskEchoes(await sending.catch((error: unknown) => errorResult(failureOf(call, error))), secrets);
};
