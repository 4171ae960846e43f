// The worker's entry. Loaded from its own URL, it is outside the page's `<meta>` CSP, so ajv may compile here.
import type { JsonObject } from "../base/json.ts";
import { compileSchema } from "./check.ts";
import type { Verdict } from "./verdict.ts";

/** `schema` comes only with the first job for its `key`. */
export type Job = { key: number; schema?: JsonObject; value: unknown } | { forget: number };

const checks = new Map<number, (value: unknown) => Verdict>();

onmessage = ({ data: job }: MessageEvent<Job>): void => {
  if ("forget" in job) return void checks.delete(job.forget);
  if (job.schema) checks.set(job.key, compileSchema(job.schema));
  postMessage(checks.get(job.key)?.(job.value));
};

// The first compilation is the slow one. It is spent here, before anyone waits on it.
compileSchema({ type: "object", properties: { text: { type: "string" } }, required: ["text"] })({});
postMessage("ready");
