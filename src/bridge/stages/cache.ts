import { abortable } from "../../base/async.ts";
import { ExpiringCache } from "../../base/expiring-cache.ts";
import { canonicalJson, jsonSize } from "../../base/json.ts";
import type { CallToolResult, Tool } from "../../base/protocol.ts";
import { isReadOnly, type AuditRecord, type Call, type Next, type Stage, type ToolSource } from "../call.ts";

/** In characters, over all servers. */
const CACHE_BUDGET = 32_000_000;

/** What a source's entries were read under. When any of it changes, they are all out of reach. */
interface CacheScope {
  id: number;
  identity: string;
  definitions: readonly Tool[];
}

interface Flight {
  result: Promise<CallToolResult>;
  /** That of the call which was sent. */
  record: AuditRecord;
  stop: AbortController;
  waiting: number;
}

export interface CacheOptions {
  now?: () => number;
  /** A call that may write is leaving, or has ended. */
  onWrite?: (source: ToolSource) => void;
}

export class ResultCache {
  readonly #entries: ExpiringCache<CallToolResult>;
  readonly #flights = new Map<string, Flight>();
  readonly #remoteScopes = new WeakMap<ToolSource, CacheScope>();
  #localScopes = new WeakMap<ToolSource, CacheScope>();
  readonly #onWrite: CacheOptions["onWrite"];
  #lastScope = 0;

  constructor({ now, onWrite }: CacheOptions = {}) {
    this.#entries = new ExpiringCache(CACHE_BUDGET, now);
    this.#onWrite = onWrite;
  }

  /** Forgets a source's results, and those of its reads that are under way. */
  clear(source: ToolSource): void {
    this.#remoteScopes.delete(source);
    // The page's own tools may read from that server, or share state with each other.
    this.#localScopes = new WeakMap();
  }

  readonly stage: Stage = async (call, next) => {
    const { source, original } = call.tool;
    if (!isReadOnly(original)) return this.#write(call, next);
    const ttlMs = call.policy.cacheMs ?? 0;
    if (call.can.skipsCache || !(ttlMs > 0)) return next(call);

    const key = canonicalJson([this.#scopeOf(source), original.name, call.args]);
    const hit = this.#entries.get(key);
    if (hit && hit.ageMs < ttlMs) return markAsHit(call, hit.value, hit.ageMs);
    const joined = this.#flights.get(key);
    const flight = joined ?? this.#takeOff(key, ttlMs, call, next);
    flight.waiting++;
    try {
      const result = await abortable(flight.result, call.signal);
      return joined && !result.isError ? markAsHit(call, result, 0) : structuredClone(result);
    } finally {
      call.record.delivery = flight.record.delivery;
      // One caller's abort must not cancel the read for the others.
      flight.waiting--;
      if (flight.waiting === 0) {
        this.#flights.delete(key);
        flight.stop.abort(call.signal?.reason);
      }
    }
  };

  #takeOff(key: string, ttlMs: number, call: Call, next: Next): Flight {
    const { source } = call.tool;
    const scope = this.#scopeOf(source);
    const stop = new AbortController();
    const result = next({ ...call, signal: stop.signal }).then((answer) => {
      if (!answer.isError && scope === this.#scopeOf(source)) this.#entries.set(key, answer, jsonSize(answer), ttlMs);
      return answer;
    });
    const flight = { result, record: call.record, stop, waiting: 0 };
    this.#flights.set(key, flight);
    return flight;
  }

  /** Clears before and after, since a read that overlaps a write may see either side of it. */
  #write(call: Call, next: Next): Promise<CallToolResult> {
    const clear = (): void => {
      this.clear(call.tool.source);
      this.#onWrite?.(call.tool.source);
    };
    clear();
    return next(call).finally(clear);
  }

  /** Scope numbers are never shared or reused, so one stands for the server, the identity and the definitions. */
  #scopeOf(source: ToolSource): number {
    const identity = source.identity.peek();
    const definitions = source.definitions.peek();
    const scopes = source.remote ? this.#remoteScopes : this.#localScopes;
    const scope = scopes.get(source);
    if (scope?.identity === identity && scope.definitions === definitions) return scope.id;
    this.#lastScope++;
    scopes.set(source, { id: this.#lastScope, identity, definitions });
    return this.#lastScope;
  }
}

function markAsHit({ record }: Call, result: CallToolResult, ageMs: number): CallToolResult {
  record.cacheAgeMs = ageMs;
  record.delivery = "answered";
  const copy = structuredClone(result);
  return { ...copy, _meta: { ...copy._meta, "gangway/cacheAgeMs": ageMs } };
}
