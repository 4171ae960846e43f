// What the validator's worker does with each job.
import type { JsonObject } from "../base/json.ts";
import { compileSchema } from "./check.ts";
import { interpretSchema } from "./interpret.ts";
import type { Verdict } from "./verdict.ts";

export interface Job {
  key: number;
  /** Comes only with the first job for its key. */
  schema?: JsonObject;
  value: unknown;
  /** Keys whose schemas the page has dropped. */
  forget: number[];
}

const checks = new Map<number, (value: unknown) => Verdict>();

// The first compilation is the slow one. It is spent here, before anyone waits on it.
const trial = compileSchema({ type: "object", properties: { text: { type: "string" } }, required: ["text"] })({});
// It fails where the site sends its CSP as a header with every file, which forbids `eval` here too.
const prepare = trial.status === "not-checked" ? interpretSchema : compileSchema;

export function runValidation({ key, schema, value, forget }: Job): Verdict {
  for (const dropped of forget) checks.delete(dropped);
  if (schema) checks.set(key, prepare(schema));
  return (
    checks.get(key)?.(value) ?? { status: "not-checked", reason: "its schema could not be handed to the validator" }
  );
}
