import { BridgeError, messageOf } from "../../base/errors.ts";
import {
  isWithin,
  parseJson,
  stringifyJson,
  valueAt,
  withValueAt,
  type JsonObject,
  type Path,
} from "../../base/json.ts";
import type { Platform } from "../../base/platform.ts";
import { argumentPath } from "../../schema/arguments.ts";
import type { Validate } from "../../schema/verdict.ts";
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

/** Takes back each object that was made only to hold a fill, where the schema wants more of it than the fills give. */
async function withoutUnfinished(args: JsonObject, call: Call, paths: Path[], validate: Validate): Promise<JsonObject> {
  const made = paths
    .flatMap((path) => path.map((_key, depth) => path.slice(0, depth)))
    .filter((parent) => (valueAt(call.args, parent) ?? null) === null)
    .sort((one, other) => other.length - one.length);
  for (const parent of made) {
    const verdict = await validate(call.tool.original.inputSchema, args);
    if (verdict.status !== "invalid") break;
    const issues = verdict.issues.filter(({ path }) => isWithin(path, parent));
    // A wrong value of the page's own is for the person to hear of.
    const isFillAtFault = issues.some(({ path }) => paths.some((filled) => isWithin(path, filled)));
    if (issues.length > 0 && !isFillAtFault) args = withValueAt(args, parent, valueAt(call.args, parent));
  }
  return args;
}

/** Whatever the caller sent under a filled-in name is replaced, or dropped where the page has no value. */
export function enrich(platform: Platform, validate: Validate): Stage {
  return async (call, next) => {
    const fills = Object.entries(call.policy.enrich ?? {});
    if (fills.length === 0) return next(call);
    const { source, original } = call.tool;
    let { args } = call;
    let filled: JsonObject = {};
    const pathOf = (name: string): Path => argumentPath(name, original.inputSchema);
    for (const [name, fill] of fills) {
      try {
        const path = pathOf(name);
        const value = await valueOf(fill, call, platform);
        args = withValueAt(args, path, value);
        filled = withValueAt(filled, path, value);
      } catch (cause) {
        const message = `The page could not fill in "${name}", so nothing was sent: ${messageOf(cause)}`;
        throw new BridgeError("internal", message, { cause });
      }
    }
    const names = fills.map(([name]) => name);
    // Through JSON, so that a date or a later change to the page's object cannot differ from what is approved.
    args = await withoutUnfinished(parseJson(stringifyJson(args)) as JsonObject, call, names.map(pathOf), validate);
    const enriched = names.filter((name) => valueAt(args, pathOf(name).slice(0, -1)));
    const sending = next({ ...call, args, enriched });
    // A key that the page filled in must not reach the caller by way of the server's echo.
    const secrets = (source.reaches?.(original, args) ?? source).secrets.holdFilled(filled, argumentsScope(call.tool));
    if (secrets.length === 0) return sending;
    const answer = await sending.catch((error: unknown) => errorResult(failureOf(call, error)));
    return markIfMasked(answer, maskEchoes(answer, secrets));
  };
}
