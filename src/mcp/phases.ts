// The phases of a connection, and which follows which. Nothing here acts: `Connection` does what each phase calls for.
//
// Only "ready" has a session. "connecting", "renewing" and "reconnecting" are each opening one. Agents keep a server's
// tools while it is live, so that a new session or a new sign-in does not take them away.
import type { BridgeError, ErrorCode } from "../base/errors.ts";
import { LONGEST_BACKOFF_MS } from "./recovery.ts";

export type ConnectionPhase =
  | { status: "disconnected" }
  | { status: "connecting" }
  /** It was live, and its session is being replaced. */
  | { status: "renewing" }
  /** `failures` counts those that led up to this session. */
  | { status: "ready"; since: number; failures: number }
  | { status: "needs-sign-in"; error: BridgeError; wasLive: boolean }
  /** It is tried again by itself, after a wait that grows with `failures`. */
  | { status: "reconnecting"; error: BridgeError; failures: number }
  | { status: "failed"; error: BridgeError };

export type ConnectionEvent =
  | { type: "connect" | "disconnect" }
  | { type: "opened"; now: number }
  /** The attempt to open a session failed. */
  | { type: "refused"; error: BridgeError }
  /** The server of a ready session failed a check. */
  | { type: "lost"; error: BridgeError; now: number };

export interface Patience {
  /** How many failures in a row end the tries. */
  mostFailures: number;
  /** It has worked before, on this visit or another. One that never has is not tried again unasked. */
  wasReached: boolean;
}

const PASSING_FAULTS: ErrorCode[] = ["unreachable", "network", "timeout", "http", "stream-cut", "session-lost"];
const FINAL_FAULTS: ErrorCode[] = ["sign-in-failed", "unsupported-version"];

/** Whether calls can work: it is ready, or is only renewing its session or its sign-in. */
export function isLive(phase: ConnectionPhase): boolean {
  return phase.status === "needs-sign-in" ? phase.wasLive : phase.status === "ready" || phase.status === "renewing";
}

/** The loss of the session that is being renewed counts as one. */
function failuresOf(phase: ConnectionPhase): number {
  if (phase.status === "renewing") return 1;
  return "failures" in phase ? phase.failures : 0;
}

function afterFailure(
  phase: ConnectionPhase,
  error: BridgeError,
  { mostFailures, wasReached }: Patience,
): ConnectionPhase {
  const failures = failuresOf(phase);
  const isPassing = error.code === "crowded" || (wasReached && PASSING_FAULTS.includes(error.code));
  const mayPass = phase.status !== "connecting" || isPassing;
  const triesAgain = mayPass && failures < mostFailures && !FINAL_FAULTS.includes(error.code);
  return triesAgain ? { status: "reconnecting", error, failures: failures + 1 } : { status: "failed", error };
}

export function nextPhase(phase: ConnectionPhase, event: ConnectionEvent, patience: Patience): ConnectionPhase {
  switch (event.type) {
    case "connect":
      return { status: isLive(phase) ? "renewing" : "connecting" };
    case "disconnect":
      return { status: "disconnected" };
    case "opened":
      return { status: "ready", since: event.now, failures: failuresOf(phase) };
    case "refused":
      if (event.error.code !== "needs-sign-in") return afterFailure(phase, event.error, patience);
      return { status: "needs-sign-in", error: event.error, wasLive: isLive(phase) };
    case "lost": {
      // A server that keeps dropping fresh sessions is not tried at full speed.
      const keepsDropping =
        phase.status === "ready" && phase.failures > 0 && event.now - phase.since <= LONGEST_BACKOFF_MS;
      return keepsDropping ? afterFailure(phase, event.error, patience) : { status: "renewing" };
    }
  }
}
