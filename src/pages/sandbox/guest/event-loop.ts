// Tasks and timers. They live in the guest, so its memory limit bounds them; the host only asks for the next to run.
import { guarded } from "./errors.ts";

interface Timer {
  id: number;
  due: number;
  run: () => void;
}

const now = Date.now;
const tasks: (() => void)[] = [];
/** Latest first, so that the next is taken from the end. */
const timers: Timer[] = [];
const active = new Set<number>();
let lastId = 0;
let timersTurn = false;

export const queueTask = (task: () => void): void => void tasks.push(task);

export const nextPageTask = (): Promise<void> => new Promise((resolve) => queueTask(resolve));

/** Steps that end the running task. */
export const afterMicrotasks: (() => void)[] = [];

/** Calls `read` once the running task's microtasks are over, and before any other task. */
export function readAtTaskEnd<T>(read: () => T): Promise<T> {
  return new Promise((resolve) => {
    afterMicrotasks.push(() => {
      const value = read();
      queueTask(() => resolve(value));
    });
  });
}

export const hasTasks = (): boolean => tasks.length > 0;

function schedule(timer: Timer): void {
  let low = 0;
  let high = timers.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (timers[middle]!.due > timer.due) low = middle + 1;
    else high = middle;
  }
  timers.splice(low, 0, timer);
}

function start(handler: unknown, delay: unknown, args: unknown[], repeats: boolean): number {
  const id = ++lastId;
  const delayMs = Math.max(repeats ? 4 : 0, Number(delay) | 0);
  const run = (): void => {
    if (repeats) schedule({ id, due: now() + delayMs, run });
    else active.delete(id);
    // oxlint-disable-next-line no-eval -- a timer's handler may be source text, and this is inside the guest
    Reflect.apply(typeof handler === "function" ? handler : () => (0, eval)(String(handler)), globalThis, args);
  };
  active.add(id);
  schedule({ id, due: now() + delayMs, run });
  return id;
}

const stop = (id: unknown): void => void active.delete(Number(id));

/** How long until something is due, or -1 if nothing will be. */
export function nextDelay(): number {
  return tasks.length > 0 ? 0 : timerDelay();
}

function timerDelay(): number {
  while (timers.length > 0 && !active.has(timers.at(-1)!.id)) timers.pop();
  return timers.length > 0 ? Math.max(0, timers.at(-1)!.due - now()) : -1;
}

/** Tasks and timers take turns, so that neither starves the other. */
export function runTask(): void {
  timersTurn = !timersTurn;
  const runsTimer = timerDelay() === 0 && (timersTurn || tasks.length === 0);
  const task = runsTimer ? timers.pop()?.run : tasks.shift();
  if (task) guarded(task);
}

const FRAME_MS = 16;

export const timerFunctions = {
  setTimeout: (handler: unknown, delay?: unknown, ...args: unknown[]) => start(handler, delay, args, false),
  setInterval: (handler: unknown, delay?: unknown, ...args: unknown[]) => start(handler, delay, args, true),
  requestAnimationFrame: (callback: FrameRequestCallback) =>
    start(() => callback(performance.now()), FRAME_MS - (now() % FRAME_MS), [], false),
  requestIdleCallback: (callback: IdleRequestCallback) =>
    start(callback, 1, [{ didTimeout: false, timeRemaining: () => 49 }], false),
  clearTimeout: stop,
  clearInterval: stop,
  cancelAnimationFrame: stop,
  cancelIdleCallback: stop,
};
