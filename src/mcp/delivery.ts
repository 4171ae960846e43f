// The one answer to "did it leave?".
import { BridgeError, hasCode, toBridgeError, type ErrorCode } from "../base/errors.ts";
import { HttpError } from "./jsonrpc.ts";
import type { RequestOptions } from "./peer.ts";
import { isBusy } from "./recovery.ts";

/** "unsent" also covers a request that was turned away before it could run, as for want of a sign-in. */
export type Delivery = "unsent" | "answered" | "unknown";

export interface SendOptions extends RequestOptions {
  /** Runs before each attempt to send, and may throw to stop it. */
  beforeSend?: () => void;
  /** Runs before a request that was turned away is sent again, which waits for it. */
  beforeResend?: () => Promise<void>;
  /** Told each time that the answer changes. Until then, it is "unsent". */
  onDelivery?: (delivery: Delivery) => void;
  /** Told where the answer is one that was kept from before. */
  onCached?: (ageMs: number) => void;
}

const TURNED_AWAY: ErrorCode[] = ["unreachable", "bad-url", "cors", "needs-sign-in", "sign-in-failed", "session-lost"];

/** What became of a request that was handed over and failed. Any failure that proves nothing leaves it unknown. */
export function deliveryAfter(error: unknown): Delivery {
  if (hasCode(error, ...TURNED_AWAY) || isBusy(error)) return "unsent";
  // A 5xx or a timeout may come from something in front of the server, while the server works on.
  const isAnswer = error instanceof HttpError ? error.status < 500 && error.status !== 408 : hasCode(error, "rpc");
  return isAnswer ? "answered" : "unknown";
}

/** Runs the rest of an operation that the server has begun. What becomes of a later request no longer speaks for it. */
export async function onceBegun<T>(options: SendOptions, rest: (options: SendOptions) => Promise<T>): Promise<T> {
  options.onDelivery?.("unknown");
  try {
    return await rest({ ...options, onDelivery: undefined });
  } catch (cause) {
    if (hasCode(cause, "rpc")) options.onDelivery?.("answered");
    if (options.signal?.aborted || hasCode(cause, "rpc", "cancelled", "bad-reply", "stream-cut", "limit")) throw cause;
    // Its own message may say that nothing was sent.
    const message = `The server had begun the call, and it could not be followed to its end (${toBridgeError(cause).code}).`;
    throw new BridgeError("stream-cut", message, { cause });
  }
}
