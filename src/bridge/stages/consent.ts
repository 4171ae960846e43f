import { BridgeError, messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import type { Tool } from "../../base/protocol.ts";
import { shownAddress } from "../../secrets/address.ts";
import type { Turns } from "../../base/turns.ts";
import type { Call, Decision, Stage } from "../call.ts";
import type { Caller } from "../callers.ts";
import type { Grants } from "../grants.ts";

export interface ConsentRequest {
  caller: Caller;
  /** The alias. */
  server: string;
  /** Absent for a tool of the page's own. */
  serverUrl?: string;
  tool: Tool;
  /** Exactly what will be sent. */
  args: JsonObject;
  /** The arguments that the page, not the caller, filled in. */
  enriched: readonly string[];
  /** The definition that was allowed before, where the tool has changed since. */
  previous?: Tool;
  notChecked?: string;
  /** Aborts when the request is withdrawn. */
  signal: AbortSignal;
}

export type ConsentAnswer = "once" | "always" | "deny";

export interface ConsentOptions {
  grants: Grants;
  queue: Turns;
  ask: (request: ConsentRequest) => Promise<ConsentAnswer>;
  /** Aborts when agents are paused or the bridge closes. */
  interrupted: () => AbortSignal;
  onProblem: (message: string) => void;
}

export function consent({ grants, queue, ask, interrupted, onProblem }: ConsentOptions): Stage {
  async function askPerson({ tool, caller, args, enriched, record }: Call, signal: AbortSignal): Promise<Decision> {
    // An earlier request in the queue may have been answered with "Always allow".
    const { granted, previous } = await grants.check(tool);
    if (granted) return "granted";
    signal.throwIfAborted();
    const { source, alias, original } = tool;
    const serverUrl = source.remote ? shownAddress(source.id) : undefined;
    const answer = await ask({
      caller,
      server: alias,
      serverUrl,
      tool: original,
      args: structuredClone(args),
      enriched,
      previous,
      notChecked: record.notChecked,
      signal,
    });
    signal.throwIfAborted();
    if (answer !== "always") return answer === "once" ? "allowed once" : "denied";
    await grants
      .grant([tool])
      .catch((error: unknown) => onProblem(`"Always allow" could not be saved: ${messageOf(error)}`));
    return "always allowed";
  }

  async function decide(call: Call): Promise<Decision> {
    if (call.can.consents) return "person";
    if (call.policy.consent === "allow") return "policy";
    if ((await grants.check(call.tool)).granted) return "granted";
    if (queue.length.peek() >= LIMITS.waitingConsents) {
      throw new BridgeError(
        "limit",
        `${LIMITS.waitingConsents} calls are already waiting for the person's consent. This one was not sent; try again once they are answered.`,
      );
    }
    const signal = AbortSignal.any([interrupted(), ...(call.signal ? [call.signal] : [])]);
    return queue.take(() => askPerson(call, signal), signal);
  }

  return async (call, next) => {
    await call.onFinalArguments?.(call);
    call.record.decision = await decide(call);
    if (call.record.decision === "denied") {
      throw new BridgeError(
        "denied",
        "The person denied this call, so it was not sent. Do not try it again unless they ask you to.",
      );
    }
    return next(call);
  };
}
