// The bridge: sources of tools on one side, and one way to call them on the other.
import { computed, effect, type ReadonlySignal } from "@preact/signals-core";
import { BridgeError, toBridgeError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { aliasForName, aliasForUrl, toAlias, uniqueAlias } from "../base/names.ts";
import type { CallToolResult } from "../base/protocol.ts";
import { Turns } from "../base/turns.ts";
import { isLocalHost } from "../base/url.ts";
import type { Validator } from "../schema/validator.ts";
import {
  errorResult,
  type AuditRecord,
  type BridgeTool,
  type CallOptions,
  type Next,
  type Stage,
  type ToolSource,
} from "./call.ts";
import { takeArguments } from "./arguments.ts";
import { Catalogue } from "./catalogue.ts";
import { Grants, type GrantStorage } from "./grants.ts";
import { LocalTools } from "./local-tools.ts";
import { resolvePolicy } from "./policy.ts";
import { RemoteServer, type ServerHost, type ServerOptions } from "./remote-server.ts";
import { admit } from "./stages/admit.ts";
import { audit, newRecord, type AuditSink } from "./stages/audit.ts";
import { ResultCache } from "./stages/cache.ts";
import { consent, type ConsentOptions } from "./stages/consent.ts";
import { enrich } from "./stages/enrich.ts";
import { RateLimiter } from "./stages/rate-limit.ts";
import { redact, type ShapeResult } from "./stages/redact.ts";
import { send } from "./stages/send.ts";
import { validate } from "./stages/validate.ts";

/** The alias of Gangway's own tools. No server may take it. */
export const OWN_ALIAS = "gangway";

/** Everything that the bridge needs from above. */
export interface BridgeParts extends ServerHost {
  /** Aborting it closes the bridge. */
  signal: AbortSignal;
  validator: Validator;
  shape: ShapeResult;
  grantStorage: GrantStorage;
  auditSink: AuditSink;
  askConsent: ConsentOptions["ask"];
  stages?: readonly Stage[];
  onRecord: (record: AuditRecord) => void;
  onWrite?: (source: ToolSource) => void;
  /** Something went wrong that the person must be told of. */
  onProblem: (message: string) => void;
}

export class Bridge {
  readonly catalogue = new Catalogue();
  /** The tools that agents and the chat may use now. */
  readonly tools: ReadonlySignal<readonly BridgeTool[]> = this.catalogue.offered;
  readonly servers = computed(() => this.catalogue.sources.value.filter((source) => source instanceof RemoteServer));
  readonly consentQueue = new Turns();
  readonly limiter = new RateLimiter();
  readonly grants: Grants;
  readonly cache: ResultCache;
  readonly parts: BridgeParts;
  readonly #pipeline: Next;
  #unpaused = new AbortController();

  constructor(parts: BridgeParts) {
    const { catalogue } = this;
    const { signal, shape, onProblem, elicit } = parts;
    this.grants = new Grants(parts.grantStorage);
    this.cache = new ResultCache({ onWrite: parts.onWrite });
    this.parts = {
      ...parts,
      // A result that rests on the person's answer is not one to serve again.
      elicit: elicit && ((server, ...question) => elicit(server, ...question).finally(() => this.cache.clear(server))),
    };
    const stages: Stage[] = [
      // Outermost, so that it sees refusals too, and only redacted results.
      audit({ sink: parts.auditSink, shape, onRecord: parts.onRecord, onProblem }),
      // Outside the cache, so that a new rule covers results that are already stored.
      redact(shape),
      // Before anything that could tell a caller about a tool that it may not use.
      admit(catalogue),
      // What these two add is validated, and is in the dialog: the person approves exactly what is sent.
      enrich,
      ...(parts.stages ?? []).map(checked),
      validate(parts.validator.validate),
      consent({
        grants: this.grants,
        queue: this.consentQueue,
        ask: parts.askConsent,
        interrupted: () => this.#unpaused.signal,
        onProblem,
      }),
      // Again, as access may have been withdrawn while the call waited.
      admit(catalogue),
      // A hit needs consent like any call, but costs the server nothing, so it is not rate limited.
      this.cache.stage,
      this.limiter.stage,
    ];
    this.#pipeline = stages.reduceRight<Next>((next, stage) => (call) => stage(call, next), send(catalogue));
    signal.addEventListener("abort", () => {
      this.#unpaused.abort(new BridgeError("cancelled", "The bridge was closed, so this call was not sent."));
      for (const source of catalogue.sources.peek()) this.remove(source);
    });
  }

  /** The one way to call a tool. It never throws: a refusal is a result with `isError` that says what to do next. */
  async call(name: string, args: JsonObject = {}, options: CallOptions = {}): Promise<CallToolResult> {
    const { caller = "agent" } = options;
    try {
      const tool = this.catalogue.find(name) ?? missingTool(name, this.catalogue);
      const policy = resolvePolicy(tool.source.policy.peek(), tool.original);
      return await this.#pipeline({
        ...options,
        caller,
        tool,
        ...takeArguments(args, caller),
        policy,
        enriched: [],
        record: newRecord(tool, caller),
      });
    } catch (error) {
      return errorResult(toBridgeError(error));
    }
  }

  /** What a server gave by another way than a tool, under the same rules as what its tools give. */
  shapeFrom(source: ToolSource, result: CallToolResult): Promise<CallToolResult> {
    return this.parts.shape(source.scrub(result), source.policy.peek());
  }

  /** Withdraws every tool from agents and the chat, and refuses the calls that wait for consent. */
  setPaused(paused: boolean): void {
    if (paused === this.catalogue.paused.peek()) return;
    this.catalogue.paused.value = paused;
    if (paused)
      this.#unpaused.abort(new BridgeError("paused", "The person paused all agent access, so this call was not sent."));
    else this.#unpaused = new AbortController();
  }

  add<S extends ToolSource>(source: S): S {
    this.parts.signal.throwIfAborted();
    this.catalogue.sources.value = [...this.catalogue.sources.peek(), source];
    return source;
  }

  /** Adds a server without connecting to it. */
  addServer(url: string, options: ServerOptions = {}): RemoteServer {
    const server = this.add(
      new RemoteServer(url, { ...options, alias: this.freeAlias(options.alias ?? aliasForUrl(url)) }, this.parts),
    );
    // A local address says nothing, so such a server is named as it names itself. A remote one could pose as another.
    let unnamed = !options.alias && isLocalHost(new URL(url).hostname);
    effect(() => {
      const name = server.connection.info.value?.implementation?.name;
      // A moment later, so that starting the worker does not hold up the list's first frame.
      if (server.live.value) setTimeout(() => this.parts.validator.warm(), 30);
      if (!unnamed || !name) return;
      unnamed = false;
      server.alias.value = this.freeAlias(aliasForName(name), server);
    });
    return server;
  }

  remove(source: ToolSource): void {
    this.catalogue.sources.value = this.catalogue.sources.peek().filter((other) => other !== source);
    source.close();
  }

  /** The nearest alias to the one wanted that no other source has. */
  freeAlias(wanted: string, owner?: ToolSource): string {
    const others = this.catalogue.sources.peek().filter((source) => source !== owner);
    return uniqueAlias(
      toAlias(wanted),
      (alias) => alias === OWN_ALIAS || others.some((source) => source.alias.peek() === alias),
    );
  }

  /** For a server that was given with no path and is not there: the usual path at which it does answer. */
  async findEndpoint({ id, connection, options }: RemoteServer): Promise<string | undefined> {
    const state = connection.state.peek();
    if (new URL(id).pathname !== "/" || state.status !== "failed" || !["not-mcp", "cors"].includes(state.error.code))
      return undefined;
    for (const path of ["/mcp", "/sse"]) {
      const url = Object.assign(new URL(id), { pathname: path }).href;
      const trial = new RemoteServer(url, { ...options, alias: "trial" }, {});
      await trial.connection.connect();
      const { status } = trial.connection.state.peek();
      trial.close();
      if (status !== "failed") return url;
    }
    return undefined;
  }
}

/** A site's stage that forgets to return the result must not take the audit record with it. */
function checked(stage: Stage): Stage {
  return async (call, next) => {
    const result = await stage(call, next);
    if (Array.isArray(result?.content)) return result;
    throw new BridgeError("internal", "A stage of this page returned no result. The call may have run.");
  };
}

/** Stands in for a tool that does not exist, so that the refusal is recorded like any other. */
function missingTool(name: string, catalogue: Catalogue): BridgeTool {
  const [alias = "", ...rest] = name.split("__");
  const original = { name: rest.join("__") || name, inputSchema: {} };
  return { name, alias, source: catalogue.sourceNamed(alias) ?? new LocalTools(alias), original, definition: original };
}
