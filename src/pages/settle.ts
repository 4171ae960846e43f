// Many pages register their tools after the load event. This waits for what a page is itself waiting for.
import { abortable, sleep } from "../base/async.ts";
import { BridgeError } from "../base/errors.ts";
import type { PageActivity, EnginePage } from "./engine.ts";
import { PAGE_LIMITS } from "./limits.ts";

/** How long after a load or a call the page's timers and requests may still bring tools. */
const PATIENCE = {
  withoutTools: { timersMs: 5_000, requestsMs: 10_000 },
  withTools: { timersMs: 2_000, requestsMs: 3_000 },
  afterCall: { timersMs: 250, requestsMs: 1_000 },
};

type Phase = keyof typeof PATIENCE;

function phaseOf({ tools }: EnginePage, afterCall: boolean): Phase {
  if (afterCall) return "afterCall";
  return tools.size > 0 ? "withTools" : "withoutTools";
}

function isWaiting({ busy, timerMs, repeatMs }: PageActivity, phase: Phase, elapsedMs: number): boolean {
  const { timersMs, requestsMs } = PATIENCE[phase];
  // Clocks and animations never end, so they count only while there is nothing to show.
  const repeatDueMs = phase === "withoutTools" ? repeatMs : null;
  const dueMs = Math.min(timerMs ?? Infinity, repeatDueMs ?? Infinity);
  return (busy && elapsedMs < requestsMs) || elapsedMs + dueMs < timersMs;
}

export interface SettleOptions {
  /** When the page's last call ended. */
  calledAt?: number;
  /** Ends the wait early. */
  isEnough?: (page: EnginePage) => boolean;
}

/** Resolves once the page has loaded and expects nothing soon. */
export async function settle(page: EnginePage, { calledAt, isEnough }: SettleOptions = {}): Promise<void> {
  const startedAt = performance.now();
  let since = calledAt ?? startedAt;
  let activeAt = since;
  let afterCall = calledAt !== undefined;
  let toolCount = page.tools.size;
  while (!isEnough?.(page)) {
    const activity = await abortable(page.activity(), page.ended);
    const now = performance.now();
    if (activity.loading) {
      since = now;
      afterCall = false;
    }
    const phase = phaseOf(page, afterCall);
    const isActive = activity.loading || page.tools.size !== toolCount || isWaiting(activity, phase, now - since);
    const quietMs = phase === "withoutTools" ? page.quietMs * 10 : page.quietMs;
    if (isActive) activeAt = now;
    else if (now - activeAt >= quietMs) return;

    toolCount = page.tools.size;
    if (now - startedAt > PAGE_LIMITS.loadMs) {
      if (toolCount > 0 || !activity.loading) return;
      throw new BridgeError("timeout", `The page did not finish loading in ${PAGE_LIMITS.loadMs / 1000} s.`);
    }
    // A page sends no event when it falls idle, so it is asked again, less often as time passes.
    await sleep(Math.min(25, 1 + (now - startedAt) / 100), page.ended);
  }
}
