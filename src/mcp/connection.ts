// A server over time: connecting, recovering a lost session, and a status that stays true.
import { batch, signal } from "@preact/signals-core";
import { abortable, sleep } from "../base/async.ts";
import { BridgeError, hasCode, toBridgeError } from "../base/errors.ts";
import { ExpiringCache } from "../base/expiring-cache.ts";
import type { JsonObject } from "../base/json.ts";
import type { LoggingLevel, ReadResourceResult } from "../base/protocol.ts";
import { watchChanges } from "./change-stream.ts";
import { answerRequest, type Elicit } from "./elicitation.ts";
import { LIST_KINDS, LISTS, LiveList, type ListItems, type ListKind } from "./lists.ts";
import type { RequestOptions } from "./peer.ts";
import { backoffMs, isPresent, LONGEST_BACKOFF_MS, raisesDoubt, shouldRetry } from "./recovery.ts";
import { Subscriptions } from "./subscriptions.ts";
import type { ServerInfo, Session, SessionOptions } from "./session.ts";

const MAX_WARNINGS = 200;
const RESOURCE_CACHE_SIZE = 16_000_000;
const CHECK_SILENCE_MS = 10_000;
/** Lists are fetched again this long after a stream opens, for what changed just before it did. */
const CATCH_UP_MS = 1500;
/** With no stream of changes, lists whose `ttlMs` has run out are fetched again at most this often. */
const POLL_MS = 300_000;
const SIGN_INS_PER_REQUEST = 3;
const PAINT_MS = 16;
const RELIST_TRIES = 6;

export type ConnectionState =
  | { status: "connecting" }
  | { status: "ready" }
  | { status: "needs-sign-in"; error: BridgeError }
  /** It was connected, and is being tried again by itself. */
  | { status: "reconnecting"; error: BridgeError }
  | { status: "failed"; error: BridgeError }
  | { status: "disconnected" };

export type Snapshot = { info?: ServerInfo } & { [K in ListKind]?: readonly ListItems[K][] };

export interface SessionHooks extends Pick<
  SessionOptions,
  "signal" | "canElicit" | "logLevel" | "warn" | "onNotification" | "onRequest"
> {
  /** Lists the tools. Some faults of a route show only then, so it is part of opening. */
  prepare: (session: Session) => Promise<void>;
}

export interface ConnectionOptions {
  /** Opens a session by whatever route works, or rejects with the explanation. */
  open: (hooks: SessionHooks) => Promise<Session>;
  /** The origin whose HTTP/1.1 connections the streams must share, if any. */
  rationedOrigin?: () => string | undefined;
  /** Whether it has worked before, on this visit or another. */
  wasReached?: () => boolean;
  /** How many failures in a row end the tries to reconnect. */
  mostFailures?: number;
  elicit?: Elicit;
  /** Asks the person to sign in, and says whether they did. */
  askSignIn?: (signal?: AbortSignal) => Promise<boolean>;
}

export interface SendOptions extends RequestOptions {
  /** Runs before each attempt to send, and may throw to stop it. */
  beforeSend?: () => void;
}

/** Sessions that the server has said it no longer knows. One that was closed from here proves nothing. */
const forgotten = new WeakSet<Session>();

function noteIfForgotten(session: Session, error: unknown): void {
  if (hasCode(error, "session-lost") && error.cause) forgotten.add(session);
}

function ping(session: Session): Promise<unknown> {
  const method = session.info.era === "stateless" ? "server/discover" : "ping";
  return session.request(method, {}, { silenceMs: CHECK_SILENCE_MS }).catch((error: unknown) => {
    noteIfForgotten(session, error);
    throw error;
  });
}

export class Connection {
  readonly state = signal<ConnectionState>({ status: "disconnected" });
  /** Whether calls can work: it is ready, or is only renewing its session or its sign-in. */
  readonly live = signal(false);
  readonly info = signal<ServerInfo | undefined>();
  /** Departures from the specification that were seen and tolerated. */
  readonly warnings = signal<readonly string[]>([]);
  readonly logLevel = signal<LoggingLevel | undefined>();
  readonly lists: { readonly [K in ListKind]: LiveList<K> };
  readonly resourceCache = new ExpiringCache<ReadResourceResult>(RESOURCE_CACHE_SIZE);
  readonly elicit: Elicit | undefined;
  readonly #options: ConnectionOptions;
  readonly #subscriptions = new Subscriptions();
  #session: Session | undefined;
  #attempt = new AbortController();
  #watching = new AbortController();
  #opening = Promise.resolve();
  #checking: Promise<void> | undefined;
  #failures = 0;
  #readyAt = 0;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.elicit = options.elicit;
    const lists = LIST_KINDS.map((kind) => [kind, new LiveList(kind, this.warn)]);
    this.lists = Object.fromEntries(lists) as Connection["lists"];
  }

  readonly warn = (message: string): void => {
    const warnings = this.warnings.peek();
    if (warnings.length < MAX_WARNINGS && !warnings.includes(message)) this.warnings.value = [...warnings, message];
  };

  /** Opens a new session. Calls under way on the old one run on. Resolves when the state has settled. */
  connect(): Promise<void> {
    this.state.value = { status: "connecting" };
    this.#failures = Number(this.live.peek());
    return this.#open();
  }

  /** Resolves when no attempt to connect is under way. */
  async settled(): Promise<void> {
    for (let opening; opening !== this.#opening;) await (opening = this.#opening);
  }

  snapshot(): Snapshot {
    return {
      info: this.info.value,
      ...Object.fromEntries(LIST_KINDS.map((kind) => [kind, this.lists[kind].items.value])),
    };
  }

  /** Shows what was seen another time until the server has answered. An empty snapshot clears the lists. */
  restore(snapshot: Snapshot): void {
    if (this.live.peek()) return;
    batch(() => {
      this.info.value = snapshot.info;
      for (const kind of LIST_KINDS) this.lists[kind].items.value = (snapshot[kind] ?? []) as never[];
    });
  }

  /** Tells the server that the session is over, which it accepts only with the credentials that opened it. */
  endSession(): void {
    this.#session?.peer.close();
  }

  disconnect(): void {
    this.endSession();
    this.#leaveSession();
    this.#settle({ status: "disconnected" }, false);
  }

  /** Sends one request. It is sent again only where the server refused it unrun: for a lost session, or for sign-in. */
  async request(method: string, params: JsonObject = {}, options: SendOptions = {}): Promise<JsonObject> {
    const { signal } = options;
    let renewed = false;
    for (let signIns = 0; ;) {
      let session: Session | undefined;
      try {
        session = this.#session ?? (await this.#awaitSession(signal));
        options.beforeSend?.();
        return await session.request(method, params, options);
      } catch (error) {
        if (session && hasCode(error, "session-lost") && !renewed) {
          renewed = true;
          // A tool's own 404 reads the same, and then it has run. A session that is really gone refuses a ping too.
          if (method === "tools/call" && error.cause) {
            await ping(session).catch(() => {});
            if (!forgotten.has(session)) throw error.cause;
          } else noteIfForgotten(session, error);
          if (session === this.#session) void this.connect();
          continue;
        }
        if (
          hasCode(error, "needs-sign-in") &&
          signIns++ < SIGN_INS_PER_REQUEST &&
          (await this.#options.askSignIn?.(signal))
        )
          continue;
        if (raisesDoubt(error)) void this.check();
        throw error;
      }
    }
  }

  async notify(method: string, params?: JsonObject): Promise<void> {
    await (await this.#awaitSession()).peer.notify(method, params);
  }

  async refresh(...kinds: ListKind[]): Promise<void> {
    await Promise.all(kinds.map((kind) => this.#relist(kind, 0)));
  }

  /** Fetches the lists whose `ttlMs` has run out, and that are at least this old. */
  refreshStale(minimumAgeMs: number): Promise<void> {
    return this.refresh(...LIST_KINDS.filter((kind) => this.lists[kind].isStale(minimumAgeMs)));
  }

  /** Makes sure that the server is still there, and reconnects if it is not. */
  check(): Promise<void> {
    const session = this.#session;
    if (!session) return Promise.resolve();
    const onFailure = (error: unknown): void => {
      if (session !== this.#session || isPresent(error, session.info.era)) return;
      // A server that keeps dropping fresh sessions is not tried at full speed.
      if (Date.now() - this.#readyAt > LONGEST_BACKOFF_MS || this.#failures === 0) return void this.connect();
      this.#leaveSession();
      this.#attempt = new AbortController();
      this.#retryAfter(toBridgeError(error));
    };
    return (this.#checking ??= ping(session)
      .then(() => {}, onFailure)
      .finally(() => (this.#checking = undefined)));
  }

  /** Tells `onUpdate` of each change to a resource, across reconnections, until the signal aborts. */
  async subscribe(uri: string, onUpdate: () => void, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const announce = async (method: string): Promise<void> => {
      if (this.#session?.info.era === "stateless") this.#watch(this.#session);
      else await this.#session?.request(method, { uri });
    };
    signal.addEventListener("abort", () => {
      if (this.#subscriptions.remove(uri, onUpdate)) announce("resources/unsubscribe").catch(() => {});
    });
    if (this.#subscriptions.add(uri, onUpdate)) await announce("resources/subscribe");
  }

  /** Asks the server for its log messages from this level up. */
  async setLogLevel(level: LoggingLevel | undefined): Promise<void> {
    this.logLevel.value = level;
    const session = this.#session;
    if (level && session?.info.era !== "stateless" && session?.info.capabilities.logging)
      await session.request("logging/setLevel", { level });
  }

  async #awaitSession(signal?: AbortSignal): Promise<Session> {
    await abortable(this.settled(), signal);
    if (this.#session) return this.#session;
    const state = this.state.peek();
    if (state.status === "needs-sign-in") throw state.error;
    throw new BridgeError(
      "not-connected",
      `The server is not connected, so nothing was sent. ${"error" in state ? state.error.message : ""}`.trim(),
    );
  }

  #leaveSession(): void {
    this.#attempt.abort();
    this.#watching.abort();
    this.#session?.peer.retire();
    this.#session = undefined;
    this.resourceCache.clear();
  }

  #settle(state: ConnectionState, live: boolean): void {
    batch(() => {
      this.state.value = state;
      this.live.value = live;
    });
  }

  #open(): Promise<void> {
    this.#leaveSession();
    const { signal } = (this.#attempt = new AbortController());
    return (this.#opening = this.#establish(signal).catch((error: unknown) => {
      if (signal.aborted) return;
      if (hasCode(error, "needs-sign-in")) this.#settle({ status: "needs-sign-in", error }, this.live.peek());
      else this.#retryAfter(toBridgeError(error));
    }));
  }

  #retryAfter(error: BridgeError): void {
    const { mostFailures = Infinity, wasReached } = this.#options;
    if (!shouldRetry(error, { failures: this.#failures, mostFailures, wasReached: wasReached?.() === true })) {
      return this.#settle({ status: "failed", error }, false);
    }
    this.#settle({ status: "reconnecting", error }, false);
    this.#later(backoffMs(this.#failures++), () => this.#open());
  }

  /** Unless the session, or the attempt at one, has been left by then. */
  #later(ms: number, action: () => unknown): void {
    sleep(ms, this.#attempt.signal).then(action, () => {});
  }

  /** A change is announced only once, so a list that could not be fetched is asked for again. */
  async #relist(kind: ListKind, tries: number): Promise<void> {
    const [list, session] = [this.lists[kind], this.#session];
    const failure = await list.refresh(() => this.#session).then(() => list.error.peek(), toBridgeError);
    if (!failure || failure.code === "limit") return;
    if (failure !== list.error.peek()) await this.check();
    if (session === this.#session && tries < RELIST_TRIES)
      this.#later(backoffMs(tries + 1), () => this.#relist(kind, tries + 1));
  }

  async #establish(signal: AbortSignal): Promise<void> {
    this.warnings.value = [];
    const session = await this.#options.open({
      signal,
      canElicit: this.elicit !== undefined,
      logLevel: () => this.logLevel.peek(),
      warn: this.warn,
      onNotification: (method, params) => this.#onNotification(method, params),
      onRequest: (method, params, cancelled) => answerRequest(method, params, this.elicit, cancelled),
      prepare: (opened) =>
        abortable(this.lists.tools.load(opened), signal).catch((error: unknown) => {
          opened.peer.close();
          throw error;
        }),
    });
    if (signal.aborted) return session.peer.close();
    this.#session = session;
    this.#readyAt = Date.now();
    batch(() => {
      this.info.value = session.info;
      this.#settle({ status: "ready" }, true);
    });
    // The tools are what the person waits for, so their frame is painted before the rest is asked for.
    this.#later(PAINT_MS, () => {
      this.#watch(session);
      return this.refresh(
        ...LIST_KINDS.filter((kind) => kind !== "tools" || this.lists.tools.error.peek()?.code === "rpc"),
      );
    });
    this.setLogLevel(this.logLevel.peek()).catch(() => {});
    if (session.info.era === "stateless") return;
    for (const uri of this.#subscriptions.uris) session.request("resources/subscribe", { uri }).catch(() => {});
  }

  #watch(session: Session): void {
    this.#watching.abort();
    const { signal } = (this.#watching = new AbortController());
    const changing = LIST_KINDS.filter((kind) => session.info.capabilities[LISTS[kind].capability]?.listChanged);
    void watchChanges({
      session,
      signal,
      uris: this.#subscriptions.uris,
      rationedOrigin: this.#options.rationedOrigin?.(),
      onOpen: () => this.#later(CATCH_UP_MS, () => this.refresh(...changing)),
      checkServer: () => this.check().then(() => this.refreshStale(POLL_MS)),
    });
  }

  #onNotification(method: string, params: JsonObject): void {
    if (method.startsWith("notifications/resources/")) this.resourceCache.clear();
    if (method === "notifications/resources/updated") this.#subscriptions.tell(String(params.uri));
    void this.refresh(
      ...LIST_KINDS.filter((kind) => method === `notifications/${LISTS[kind].capability}/list_changed`),
    );
  }
}
