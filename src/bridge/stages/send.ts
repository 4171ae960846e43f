import { BridgeError } from "../../base/errors.ts";
import type { CallToolResult } from "../../base/protocol.ts";
import type { Next } from "../call.ts";
import type { Catalogue } from "../catalogue.ts";
import { checkAccess } from "./admit.ts";

/** Keys under `gangway/` say what Gangway did, so a tool may not set them. */
function withoutOwnMeta(result: CallToolResult): CallToolResult {
  if (!result._meta) return result;
  return {
    ...result,
    _meta: Object.fromEntries(Object.entries(result._meta).filter(([key]) => !key.startsWith("gangway/"))),
  };
}

export function send(catalogue: Catalogue): Next {
  return async (call) => {
    const { tool, args, signal, onProgress, record } = call;
    await call.beforeLeaving?.(call);
    // Consent may be minutes old by now, and a renewed session may have brought another definition.
    const beforeSend = (): void => {
      signal?.throwIfAborted();
      checkAccess(catalogue, call);
      // From here on, the record says that the call has left.
      record.networkMs ??= 0;
    };
    const onTraffic = (durationMs: number, bytes: number): void => {
      record.networkMs = (record.networkMs ?? 0) + durationMs;
      record.bytes = (record.bytes ?? 0) + bytes;
    };
    try {
      return withoutOwnMeta(
        await tool.source.send(tool.original, args, {
          signal,
          beforeSend,
          onTraffic,
          ...(onProgress && { onProgress }),
        }),
      );
    } catch (cause) {
      if (!signal?.aborted || record.networkMs === undefined) throw cause;
      throw new BridgeError(
        "cancelled",
        "The call was cancelled after it was sent. Outcome unknown: it may have run.",
        { cause },
      );
    }
  };
}
