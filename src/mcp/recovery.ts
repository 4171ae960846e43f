// When a failure means that a server is gone, and when to try it again.
import { hasCode, type BridgeError, type ErrorCode } from "../base/errors.ts";
import { HttpError } from "./jsonrpc.ts";
import type { Era } from "./versions.ts";

export const LONGEST_BACKOFF_MS = 15_000;

const PASSING_FAULTS: ErrorCode[] = ["unreachable", "network", "timeout", "http", "stream-cut", "session-lost"];

export function backoffMs(attempt: number): number {
  return Math.min(250 * 2 ** attempt, LONGEST_BACKOFF_MS) * (0.75 + Math.random() / 4);
}

export function isBusy(error: unknown): boolean {
  return error instanceof HttpError && error.status === 429;
}

/** Whether a request's failure is a reason to ask if the server is still there. */
export function raisesDoubt(error: unknown): boolean {
  return hasCode(error, "network", "unreachable", "stream-cut", "timeout", "http") && !isBusy(error);
}

/** Whether a server that failed a check this way is there all the same. */
export function isPresent(error: unknown, era: Era): boolean {
  // A JSON-RPC error comes from a server that is there, unless it says that the server has changed its era.
  return isBusy(error) || (hasCode(error, "rpc") && era !== "stateless" && !/version|session/i.test(error.message));
}

export interface History {
  /** Sessions lost soon after they opened, and tries that failed since. 0 unless a live session was lost. */
  failures: number;
  mostFailures: number;
  /** It has worked before, on this visit or another. */
  wasReached: boolean;
}

/** A server that was never reached is not tried again unasked. */
export function shouldRetry({ code }: BridgeError, { failures, mostFailures, wasReached }: History): boolean {
  if (code === "sign-in-failed" || code === "unsupported-version" || failures >= mostFailures) return false;
  return failures > 0 || (wasReached && PASSING_FAULTS.includes(code));
}
