import { BridgeError } from "../../base/errors.ts";
import { formatPath, valueAt, withValueAt, type JsonObject } from "../../base/json.ts";
import { describeIssue, wantsNumber, type Issue, type Validate } from "../../schema/verdict.ts";
import type { Call, Stage } from "../call.ts";

/** A caller can keep the digits of an integer beyond 2^53 only by quoting them. This unquotes those that the schema wants as numbers. */
function unquoteLongIntegers(args: JsonObject, issues: Issue[]): JsonObject {
  return issues.reduce((current, issue) => {
    const { path } = issue;
    const value = valueAt(current, path);
    const isLong =
      typeof value === "string" && /^-?[1-9]\d{15,40}$/.test(value) && !Number.isSafeInteger(Number(value));
    return isLong && wantsNumber(issue) ? withValueAt(current, path, BigInt(value)) : current;
  }, args);
}

function explain(issues: Issue[], { enriched }: Call): string {
  const isFilled = ({ path }: Issue): boolean =>
    enriched.some((name) => `${formatPath(path)}.`.replaceAll("[", ".").startsWith(`${name}.`));
  const own = issues.filter((issue) => !isFilled(issue));
  if (own.length === 0)
    return `Nothing was sent: a value that the page fills in is not valid (${issues.map(describeIssue).join("; ")}). Ask the person to correct it.`;
  return `The arguments are not valid, so nothing was sent. Correct them and call again:\n${own.map((issue) => `- ${describeIssue(issue)}`).join("\n")}`;
}

export function validate(check: Validate): Stage {
  return async (call, next) => {
    if (call.skipValidation && call.can.skipsValidation) return next(call);
    const schema = call.tool.original.inputSchema;
    let { args } = call;
    let verdict = await check(schema, args);
    if (verdict.status === "invalid") {
      args = unquoteLongIntegers(args, verdict.issues);
      if (args !== call.args) verdict = await check(schema, args);
      if (verdict.status === "invalid") throw new BridgeError("invalid-arguments", explain(verdict.issues, call));
    }
    if (verdict.status === "not-checked") call.record.notChecked = verdict.reason;
    return next({ ...call, args });
  };
}
