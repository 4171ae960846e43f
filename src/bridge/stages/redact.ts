import { BridgeError, hasCode, messageOf, toBridgeError } from "../../base/errors.ts";
import type { CallToolResult } from "../../base/protocol.ts";
import { workerQueue } from "../../base/worker-queue.ts";
import { errorCodeOf, errorResult, type Call, type Stage } from "../call.ts";
import type { Policy } from "../policy.ts";
import type { ShapingJob } from "../shaping/shape.ts";

const DEADLINE_MS = 5000;

/** Applies a policy's redaction rules and size cap. Rejects where a rule fails. */
export type Shape = (result: CallToolResult, policy: Policy) => Promise<CallToolResult>;

export function createShaper(startWorker: () => Worker, signal: AbortSignal): Shape {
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

function failureOf({ signal }: Call, error: unknown): BridgeError {
  if (!signal?.aborted || error !== signal.reason) return toBridgeError(error);
  return new BridgeError("cancelled", "The call was cancelled.", { cause: error });
}

/** Errors become results here, so that the rules cover what they quote as well. */
export function redact(shape: Shape): Stage {
  return async (call, next) => {
    const answer = await next(call).catch((error: unknown) => errorResult(failureOf(call, error)));
    const code = errorCodeOf(answer);
    try {
      const shaped = await shape(call.tool.source.scrub(answer), call.policy);
      return code ? { ...shaped, _meta: answer._meta } : shaped;
    } catch (cause) {
      const fate = code ? `The call ended as "${code}"` : "The call ran";
      const message = `${fate}, but its result is withheld because a redaction rule failed: ${messageOf(cause)}. Ask the person to correct the rule; do not repeat the call.`;
      return errorResult(new BridgeError(code ?? "withheld", message));
    }
  };
}
