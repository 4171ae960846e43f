import { BridgeError, messageOf } from "../base/errors.ts";
import { formatPath, isRecord, parseJson, stringifyJson, type JsonObject, type Path } from "../base/json.ts";
import type { Call } from "./call.ts";
import type { Capabilities } from "./callers.ts";

const DEEPEST = 200;

/** The path of an integer too long for a JavaScript number to have kept its digits. */
function findRounded(value: unknown, path: Path = []): Path | undefined {
  if (typeof value === "number")
    return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21 ? path : undefined;
  if (typeof value !== "object" || value === null) return undefined;
  if (path.length > DEEPEST) throw new Error(`they nest more than ${DEEPEST} deep`);
  let found: Path | undefined;
  for (const [key, item] of Object.entries(value))
    found = findRounded(item, [...path, Array.isArray(value) ? Number(key) : key]) ?? found;
  return found;
}

/** A copy through JSON, which is what will be sent, and which the caller can no longer change. */
export function takeArguments(given: unknown, can: Capabilities): Pick<Call, "args" | "malformed"> {
  const refuse = (reason: string): BridgeError => new BridgeError("invalid-arguments", `Nothing was sent: ${reason}`);
  try {
    if (!isRecord(given)) throw new Error("they are not an object");
    const rounded = findRounded(given);
    const args = parseJson(stringifyJson(given)) as JsonObject;
    if (!rounded || can.keepsDigits) return { args };
    const advice = "Send it as a string of digits, and it will reach the tool as the exact number.";
    return {
      args,
      malformed: refuse(`${formatPath(rounded)} is beyond 2^53, so the browser may have rounded it. ${advice}`),
    };
  } catch (error) {
    return { args: {}, malformed: refuse(`the arguments must be a JSON object, but ${messageOf(error)}.`) };
  }
}
