import { nextTask } from "../../base/async.ts";
import { BridgeError } from "../../base/errors.ts";
import { shortHash } from "../../base/names.ts";
import type { Platform } from "../../base/platform.ts";
import type { AuditRecord, Call, Stage } from "../call.ts";
import { resolveRateLimit, type RateLimit } from "../policy.ts";
import { SharedBuckets, type Bucket } from "../shared-buckets.ts";

/** With room for fewer calls than this, tabs take turns, so that two do not both take the last. */
const FEW_CALLS = 4;

/** A changed limit is a new bucket. The key is a hash, as an address may hold a credential. */
function bucketOf(owner: string, limit: RateLimit | undefined): Bucket {
  const { perSecond, burst } = resolveRateLimit(limit);
  return { key: shortHash(`${owner} ${perSecond} ${burst}`), costMs: 1000 / perSecond, burst };
}

/** One for each server that the call reaches, and one more where its tool has a limit of its own. */
function bucketsFor({ tool, reached, policy, can }: Call): Bucket[] {
  if (can.skipsRateLimit) return [];
  const buckets = [tool.source, ...reached].map((source) => bucketOf(source.id, source.policy.peek().rateLimit));
  if (policy.rateLimit) buckets.push(bucketOf(`${tool.source.id} ${tool.original.name}`, policy.rateLimit));
  return buckets;
}

export class RateLimiter {
  readonly #platform: Platform;
  readonly #name: string;
  readonly #buckets: SharedBuckets;
  /** Calls are told apart by their records, since stages pass on copies. */
  readonly #counted = new WeakSet<AuditRecord>();

  /** `name` is that of its lock, its channel and its stored value. */
  constructor(platform: Platform, name: string, closed: AbortSignal) {
    this.#platform = platform;
    this.#name = name;
    this.#buckets = new SharedBuckets(platform, name, closed);
  }

  readonly stage: Stage = async (call, next) => {
    if (this.#counted.has(call.record)) return next(call);
    const buckets = bucketsFor(call);
    this.#check(buckets);
    if (buckets.some((bucket) => this.#buckets.waitMs(bucket, FEW_CALLS) > 0)) await this.#spendInTurn(buckets);
    else this.#spend(buckets);
    return next(call);
  };

  /** Throws, with when to try again, if the call would be refused now. */
  check(call: Call): void {
    this.#check(bucketsFor(call));
  }

  /** Counts a call ahead of the stage, which then lets it pass. */
  count(call: Call): void {
    this.#counted.add(call.record);
    this.#spend(bucketsFor(call));
  }

  #check(buckets: Bucket[]): void {
    const waitMs = Math.max(0, ...buckets.map((bucket) => this.#buckets.waitMs(bucket)));
    if (waitMs === 0) return;
    const message = `Too many calls, so this one was not sent. Try again in ${Math.ceil(waitMs / 1000)} s.`;
    throw new BridgeError("rate-limited", message);
  }

  #spend(buckets: Bucket[]): void {
    for (const bucket of buckets) this.#buckets.spend(bucket);
  }

  #spendInTurn(buckets: Bucket[]): Promise<void> {
    return this.#platform.withLock(this.#name, async () => {
      // The message of the tab that had the lock may be waiting behind this task.
      await nextTask();
      this.#buckets.catchUp();
      this.#check(buckets);
      this.#spend(buckets);
    });
  }
}
