// Telling a person's decision from a script's click, or from a press that was meant for something else.
import { signal, type ReadonlySignal } from "@preact/signals-core";
import { onCleanup } from "../kit/dom.ts";

/** Longer than a double click, and than it takes to stop typing once a dialog appears. */
const ARMING_MS = 500;

export interface Guard {
  armed: ReadonlySignal<boolean>;
  accepts(click: MouseEvent): boolean;
}

/** Watches for as long as the view that is being built. */
export function deliberateClicks(): Guard {
  const armed = signal(false);
  const watching = new AbortController();
  let timer: ReturnType<typeof setTimeout>;
  /** The latest press began before the buttons were armed, or is a key being held. */
  let underWay = false;

  function disarm(): void {
    armed.value = false;
    clearTimeout(timer);
    timer = setTimeout(() => (armed.value = true), ARMING_MS);
  }

  function onPress(event: Event): void {
    if (!event.isTrusted) return;
    underWay = !armed.peek() || (event instanceof KeyboardEvent && event.repeat);
    // Someone who is still typing would otherwise Tab and Enter their way through.
    if (!armed.peek() && event instanceof KeyboardEvent) disarm();
  }

  const options = { capture: true, signal: watching.signal };
  addEventListener("keydown", onPress, options);
  addEventListener("pointerdown", onPress, options);
  // The click that brings the tab or window forward is not an answer.
  addEventListener("visibilitychange", disarm, options);
  addEventListener("focus", disarm, { signal: watching.signal });
  disarm();
  onCleanup(() => {
    watching.abort();
    clearTimeout(timer);
  });

  function accepts(click: MouseEvent): boolean {
    const deliberate = click.isTrusted && armed.peek() && !underWay && navigator.userActivation.isActive;
    if (click.isTrusted && click.detail > 0) underWay = false;
    return deliberate;
  }
  return { armed, accepts };
}
