import { hasCode } from "../../base/errors.ts";
import type { StartWorker } from "../../base/platform.ts";
import type { CallToolResult } from "../../base/protocol.ts";
import { workerQueue } from "../../base/worker-queue.ts";
import type { Policy } from "../policy.ts";
import type { ShapingJob } from "./shape.ts";

const DEADLINE_MS = 5000;

/** Applies a policy's redaction rules and size cap. Rejects where a rule fails. */
export type ShapeResult = (result: CallToolResult, policy: Policy) => Promise<CallToolResult>;

export function createShaper(startWorker: StartWorker, signal: AbortSignal): ShapeResult {
  const run = workerQueue<ShapingJob, CallToolResult>(startWorker, DEADLINE_MS, signal);
  return async (result, { redact: rules = [], maxResultChars }) => {
    if (rules.length === 0 && maxResultChars === undefined) return result;
    const job = { result, rules, maxResultChars };
    // A pattern can backtrack without end on a server's text, so it runs where it can be stopped.
    // Only a site whose bundler left the worker behind does it in the page.
    return run(() => job).catch(async (error: unknown) => {
      if (!hasCode(error, "unreachable")) throw error;
      return (await import("./shape.ts")).shapeResult(job);
    });
  };
}
