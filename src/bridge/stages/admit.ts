import { BridgeError } from "../../base/errors.ts";
import { formatPath, isRecord, parseJson, stringifyJson, type JsonObject, type Path } from "../../base/json.ts";
import type { Call, Stage } from "../call.ts";
import type { Catalogue } from "../catalogue.ts";
import { resolvePolicy } from "../policy.ts";

function unknownTool(name: string): BridgeError {
  return new BridgeError(
    "unknown-tool",
    `There is no tool named "${name}" now. List the tools again and choose from those.`,
  );
}

/** Throws unless the caller may use the tool as things stand. It is asked on entry, and again before anything is sent or served. */
export function checkAccess(catalogue: Catalogue, { tool, caller, record }: Call): void {
  const live = catalogue.find(tool.name);
  if (caller === "person") {
    if (!live) throw unknownTool(tool.name);
    return;
  }
  if (catalogue.paused.peek())
    throw new BridgeError(
      "paused",
      "The person has paused all agent access, so this call was not sent. Ask them to resume it.",
    );
  const policy = resolvePolicy(tool.source.policy.peek(), tool.original);
  if (live?.source !== tool.source || !policy.enabled) throw unknownTool(tool.name);
  if (policy.consent === "block") {
    record.decision = "blocked";
    throw new BridgeError(
      "blocked",
      "The person has blocked this tool, so this call was not sent. Do not try it again.",
    );
  }
  if (live.original !== tool.original) {
    throw new BridgeError(
      "unknown-tool",
      "The tool's definition changed before this call was sent, so it was not run. Read the new definition and call again.",
    );
  }
}

/** The path of an integer too long for a JavaScript number to have kept its digits. */
function findRounded(value: unknown, path: Path = []): Path | undefined {
  if (typeof value === "number")
    return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21 ? path : undefined;
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, item] of Object.entries(value)) {
    const found = findRounded(item, [...path, Array.isArray(value) ? Number(key) : key]);
    if (found) return found;
  }
  return undefined;
}

export function admit(catalogue: Catalogue): Stage {
  return async (call, next) => {
    checkAccess(catalogue, call);
    if (!isRecord(call.args))
      throw new BridgeError("invalid-arguments", "The arguments must be a JSON object. Nothing was sent.");
    const rounded = call.caller === "agent" && findRounded(call.args);
    if (rounded) {
      const advice = "Send it as a string of digits, and it will reach the tool as the exact number.";
      throw new BridgeError(
        "invalid-arguments",
        `Nothing was sent: ${formatPath(rounded)} is beyond 2^53, so the browser may have rounded it. ${advice}`,
      );
    }
    // A copy through JSON is what will be sent, and the caller cannot change it after it is approved.
    return next({ ...call, args: parseJson(stringifyJson(call.args)) as JsonObject });
  };
}
