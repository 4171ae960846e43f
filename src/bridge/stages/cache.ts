import { abortable } from "../../base/async.ts";
import { ExpiringCache } from "../../base/expiring-cache.ts";
import { canonicalJson, jsonSize } from "../../base/json.ts";
import type { CallToolResult, Tool } from "../../base/protocol.ts";
import { isReadOnly, type AuditRecord, type Call, type Next, type Stage, type ToolSource } from "../call.ts";
import type { RemoteServer } from "../remote-server.ts";

/** In characters, over all servers. */
const CACHE_BUDGET = 32_000_000;
/** How long a write is taken to run on where its end is never heard, as after a cancel. */
const UNHEARD_WRITE_MS = 300_000;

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

/** A call that may write is leaving, or has ended. */
export interface WriteNews {
  /** That of its audit record. */
  id: string;
  sourceId: string;
  mayBeRunning: boolean;
}

export interface CacheOptions {
  servers?: () => readonly RemoteServer[];
  onWrite?: (write: WriteNews) => void;
}

export class ResultCache {
  readonly #entries = new ExpiringCache<CallToolResult>(CACHE_BUDGET);
  readonly #flights = new Map<string, Flight>();
  readonly #remoteScopes = new WeakMap<ToolSource, CacheScope>();
  #localScopes = new WeakMap<ToolSource, CacheScope>();
  /** The writes of all tabs that may be running, by id. */
  readonly #writes = new Map<string, { sourceId: string; until: number }>();
  readonly #options: CacheOptions;
  #lastScope = 0;

  constructor(options: CacheOptions = {}) {
    this.#options = options;
  }

  /** Forgets a source's results and resources, and those of its reads that are under way. */
  clear(sourceId: string): void {
    const server = this.#options.servers?.().find(({ id }) => id === sourceId);
    if (server) this.#remoteScopes.delete(server);
    server?.connection.resourceCache.clear();
    // The page's own tools may read from that server, or share state with each other.
    this.#localScopes = new WeakMap();
  }

  /** Clears at both ends of a write, since a read that overlaps it may see either side of it. */
  noteWrite({ id, sourceId, mayBeRunning }: WriteNews): void {
    this.clear(sourceId);
    if (mayBeRunning) this.#writes.set(id, { sourceId, until: Date.now() + UNHEARD_WRITE_MS });
    else this.#writes.delete(id);
  }

  /** Whether the call would cost its server nothing now. */
  canAnswer(call: Call): boolean {
    const ttlMs = lifetimeOf(call);
    if (ttlMs === 0) return false;
    const key = this.#keyOf(call);
    return this.#flights.has(key) || Number(this.#entries.get(key)?.ageMs) < ttlMs;
  }

  readonly stage: Stage = async (call, next) => {
    if (!isReadOnly(call.tool.original)) return this.#write(call, next);
    const changing = this.#beingWritten(call);
    if (changing.length > 0) return next(call).finally(() => changing.forEach((id) => this.clear(id)));
    const ttlMs = lifetimeOf(call);
    if (ttlMs === 0) return next(call);

    const key = this.#keyOf(call);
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

  #write(call: Call, next: Next): Promise<CallToolResult> {
    const { record, tool } = call;
    const note = (mayBeRunning: boolean): void => {
      const write = { id: record.id, sourceId: tool.source.id, mayBeRunning };
      this.noteWrite(write);
      this.#options.onWrite?.(write);
    };
    note(true);
    return next(call).finally(() => note(record.delivery === "unknown"));
  }

  /** The ids of the sources that may change under a read. The page's own tools may read from any. */
  #beingWritten({ tool: { source } }: Call): string[] {
    for (const [id, { until }] of this.#writes) if (until <= Date.now()) this.#writes.delete(id);
    const ids = new Set(Array.from(this.#writes.values(), ({ sourceId }) => sourceId));
    return [...ids].filter((id) => !source.remote || id === source.id);
  }

  #keyOf({ tool, args }: Call): string {
    return canonicalJson([this.#scopeOf(tool.source), tool.original.name, args]);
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

/** 0 where the call is not to be cached. */
function lifetimeOf({ tool, can, policy: { cacheMs = 0 } }: Call): number {
  return isReadOnly(tool.original) && !can.skipsCache && cacheMs > 0 ? cacheMs : 0;
}

function markAsHit({ record }: Call, result: CallToolResult, ageMs: number): CallToolResult {
  record.cacheAgeMs = ageMs;
  record.delivery = "answered";
  const copy = structuredClone(result);
  return { ...copy, _meta: { ...copy._meta, "gangway/cacheAgeMs": ageMs } };
}
