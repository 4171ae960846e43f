import { Script } from "node:vm";
import { BridgeError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { describeIssue, type Verdict } from "../schema/verdict.ts";

const DEADLINE_MS = { compile: 3_000, check: 250 };

const WORK = "gangway.work";

const runWork = new Script(`globalThis[Symbol.for("${WORK}")]()`);

/** A script's timeout is the one thing that interrupts a regular expression in this thread. */
function withDeadline<T>(timeout: number, work: () => T): T {
  Reflect.set(globalThis, Symbol.for(WORK), work);
  return runWork.runInThisContext({ timeout }) as T;
}

/** `null` marks a schema that proved too slow. It is not tried again. */
const checks = new WeakMap<JsonObject, ((value: unknown) => Verdict) | null>();

/** Throws on arguments that break the schema. A schema that cannot be checked blocks nothing. */
export async function checkArguments(schema: JsonObject, input: JsonObject): Promise<void> {
  const { compileSchema } = await import("../schema/check.ts");
  let verdict: Verdict | undefined;
  try {
    if (!checks.has(schema)) {
      const compiled = withDeadline(DEADLINE_MS.compile, () => compileSchema({ ...schema, type: "object" }));
      checks.set(schema, compiled);
    }
    const check = checks.get(schema);
    if (check) verdict = withDeadline(DEADLINE_MS.check, () => check(input));
  } catch {
    checks.set(schema, null);
  }
  if (!verdict || verdict.status === "not-checked") return;
  // A warning is a pattern that does not match. A page's patterns are written for JavaScript, so here it is an error.
  const issues = verdict.status === "valid" ? verdict.warnings : verdict.issues;
  if (issues.length === 0) return;
  throw new BridgeError(
    "invalid-arguments",
    `The arguments are not valid, so the tool did not run: ${issues.map(describeIssue).join("; ")}.`,
  );
}
