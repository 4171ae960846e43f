import { BridgeError } from "../../base/errors.ts";
import type { Call, Stage, ToolSource } from "../call.ts";
import { resolveRateLimit, type RateLimit } from "../policy.ts";

interface Bucket {
  tokens: number;
  filledAt: number;
}

/** A token bucket for each server, and one more for each tool that has a limit of its own. */
export class RateLimiter {
  readonly #buckets = new WeakMap<ToolSource, Map<string, Bucket>>();
  readonly #now: () => number;

  constructor(now: () => number = () => performance.now()) {
    this.#now = now;
  }

  readonly stage: Stage = async (call, next) => {
    if (!call.can.skipsRateLimit) this.#take(call);
    return next(call);
  };

  /** Counts one call against each limit that holds for it, or throws with when to try again. */
  #take({ tool, reached, policy }: Call): void {
    const limits = [tool.source, ...reached].map((source) => this.#refill(source, "", source.policy.peek().rateLimit));
    if (policy.rateLimit) limits.push(this.#refill(tool.source, tool.original.name, policy.rateLimit));
    const waitMs = Math.max(...limits.map((limit) => limit.waitMs));
    if (waitMs > 0)
      throw new BridgeError(
        "rate-limited",
        `Too many calls, so this one was not sent. Try again in ${Math.ceil(waitMs / 1000)} s.`,
      );
    for (const { bucket } of limits) bucket.tokens--;
  }

  #refill(source: ToolSource, key: string, limit?: RateLimit): { bucket: Bucket; waitMs: number } {
    const { perSecond, burst } = resolveRateLimit(limit);
    const now = this.#now();
    const buckets = this.#buckets.get(source) ?? new Map<string, Bucket>();
    const bucket = buckets.get(key) ?? { tokens: burst, filledAt: now };
    this.#buckets.set(source, buckets.set(key, bucket));
    bucket.tokens = Math.min(burst, bucket.tokens + (((now - bucket.filledAt) / 1000) * perSecond || 0));
    bucket.filledAt = now;
    return { bucket, waitMs: bucket.tokens >= 1 ? 0 : ((1 - bucket.tokens) / perSecond) * 1000 };
  }
}
