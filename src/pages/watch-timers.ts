import type { PageActivity } from "./engine.ts";

/**
 * Runs inside a page, before its scripts, and returns a function that tells when its next timers are due.
 * Chrome is sent this function's source, so it must use nothing from outside itself.
 */
export function watchTimers(): () => Pick<PageActivity, "timerMs" | "repeatMs"> {
  type Timer = { due: number; repeats: boolean };
  type Callback = (...args: unknown[]) => void;
  const now = Date.now;
  const timers = new Map<string, Timer>();
  // How many timers in a row have led to the one that is running. A long chain is an animation or a poll.
  let depth = 0;

  for (const [start, stop, pool] of [
    ["setTimeout", "clearTimeout", "timer"],
    ["setInterval", "clearInterval", "timer"],
    ["requestAnimationFrame", "cancelAnimationFrame", "frame"],
    ["requestIdleCallback", "cancelIdleCallback", "idle"],
  ] as const) {
    const scope = globalThis as unknown as Record<typeof start | typeof stop, (...args: unknown[]) => number>;
    const nativeStart = scope[start].bind(globalThis);
    const nativeStop = scope[stop].bind(globalThis);
    scope[start] = (callback, ...rest) => {
      if (typeof callback !== "function") return nativeStart(callback, ...rest);
      const delay = pool === "timer" ? Number(rest[0]) || 0 : 0;
      const ownDepth = depth + 1;
      const timer = { due: now() + delay, repeats: start === "setInterval" || ownDepth > 3 };
      const run: Callback = (...args) => {
        if (start === "setInterval") timer.due = now() + delay;
        else timers.delete(pool + id);
        depth = ownDepth;
        try {
          (callback as Callback).apply(globalThis, args);
        } finally {
          depth = 0;
        }
      };
      const id = nativeStart(run, ...rest);
      timers.set(pool + id, timer);
      return id;
    };
    scope[stop] = (id) => {
      timers.delete(pool + String(id));
      return nativeStop(id);
    };
  }

  const next = (repeats: boolean): number | null => {
    let due = Infinity;
    for (const timer of timers.values()) if (timer.repeats === repeats) due = Math.min(due, timer.due);
    return due === Infinity ? null : Math.max(0, due - now());
  };
  return () => ({ timerMs: next(false), repeatMs: next(true) });
}
