import { BridgeError, messageOf } from "../../base/errors.ts";
import { errorCodeOf, errorResult, failureOf, type Call, type Stage } from "../call.ts";
import { resolvePolicy, type Policy } from "../policy.ts";
import type { ShapeResult } from "../shaping/shaper.ts";

/** The rules that hold for a call as things stand, since one may have been added while it waited. */
export function shapingFor({ tool, reached }: Call): Policy {
  const policies = [
    resolvePolicy(tool.source.policy.peek(), tool.original),
    ...Array.from(reached, ({ policy }) => policy.peek()),
  ];
  const caps = policies.flatMap(({ maxResultChars }) => maxResultChars ?? []);
  return {
    redact: policies.flatMap((policy) => policy.redact ?? []),
    maxResultChars: caps.length > 0 ? Math.min(...caps) : undefined,
  };
}

/** Errors become results here, so that the rules cover what they quote as well. */
export function redact(shape: ShapeResult): Stage {
  return async (call, next) => {
    const answer = await next(call).catch((error: unknown) => errorResult(failureOf(call, error)));
    const code = errorCodeOf(answer);
    try {
      const sources = [call.tool.source, ...call.reached];
      const hidden = sources.reduce((result, { secrets }) => secrets.hideCredentials(result), answer);
      const shaped = await shape(hidden, shapingFor(call));
      const own = Object.entries(answer._meta ?? {}).filter(([key]) => key.startsWith("gangway/"));
      return own.length > 0 ? { ...shaped, _meta: { ...shaped._meta, ...Object.fromEntries(own) } } : shaped;
    } catch (cause) {
      const fate = code ? `The call ended as "${code}"` : "The call ran";
      const message = `${fate}, but its result is withheld because a redaction rule failed: ${messageOf(cause)}. Ask the person to correct the rule; do not repeat the call.`;
      return errorResult(new BridgeError(code ?? "withheld", message));
    }
  };
}
