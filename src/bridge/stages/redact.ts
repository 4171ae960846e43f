import { BridgeError, hasCode, messageOf } from "../../base/errors.ts";
import type { CallToolResult } from "../../base/protocol.ts";
import { workerQueue } from "../../base/worker-queue.ts";
import { errorCodeOf, errorResult, failureOf, type Stage } from "../call.ts";
import { resolvePolicy, type Policy } from "../policy.ts";
import type { ShapingJob } from "../shaping/shape.ts";

const DEADLINE_MS = 5000;

/** Applies a policy's redaction rules and size cap. Rejects where a rule fails. */
export type ShapeResult = (result: CallToolResult, policy: Policy) => Promise<CallToolResult>;

export function createShaper(startWorker: () => Worker, signal: AbortSignal): ShapeResult {
  const run = workerQueue<ShapingJob, CallToolResult>(startWorker, DEADLINE_MS, signal);
  return async (result, { redact: rules = [], maxResultChars }) => {
    if (rules.length === 0 && maxResultChars === undefined) return result;
    const job = { result, rules, maxResultChars };
    // A pattern can backtrack without end on a server's text, so it runs where it can be stopped.
    // Only a site whose bundler left the worker behind does it in the page.
    return run(() => job).catch(async (error: unknown) => {
      if (!hasCode(error, "unreachable")) throw error;
      return (await import("../shaping/shape.ts")).shapeResult(job);
    });
  };
}

/** Errors become results here, so that the rules cover what they quote as well. */
export function redact(shape: ShapeResult): Stage {
  return async (call, next) => {
    const answer = await next(call).catch((error: unknown) => errorResult(failureOf(call, error)));
    const code = errorCodeOf(answer);
    const { source, original } = call.tool;
    try {
      // The policy as it is now, since a rule may have been added while the call waited.
      const shaped = await shape(source.scrub(answer), resolvePolicy(source.policy.peek(), original));
      const own = Object.entries(answer._meta ?? {}).filter(([key]) => key.startsWith("gangway/"));
      return own.length > 0 ? { ...shaped, _meta: { ...shaped._meta, ...Object.fromEntries(own) } } : shaped;
    } catch (cause) {
      const fate = code ? `The call ended as "${code}"` : "The call ran";
      const message = `${fate}, but its result is withheld because a redaction rule failed: ${messageOf(cause)}. Ask the person to correct the rule; do not repeat the call.`;
      return errorResult(new BridgeError(code ?? "withheld", message));
    }
  };
}
