// A small value in Web Storage, as a signal that follows changes from other tabs.
import { signal, type ReadonlySignal } from "@preact/signals-core";
import { messageOf } from "../base/errors.ts";
import { isRecord, jsonEqual, stringifyJson, tryParseJson } from "../base/json.ts";

const FORMAT_VERSION = 1;

export interface Stored<T> {
  readonly current: ReadonlySignal<T>;
  /** What is stored is damaged, or from a newer version, so `current` is not what the person chose. */
  readonly unreadable: ReadonlySignal<boolean>;
  /** Changes what is stored now, which another tab may have written. It holds for this tab even if it cannot be saved. */
  update(change: (value: T) => T): void;
}

export function stored<T>(
  key: string,
  empty: T,
  onProblem: (message: string) => void,
  area: "localStorage" | "sessionStorage" = "localStorage",
): Stored<T> {
  let unsaved = false;

  /** Throws where the stored value is not ours to replace. */
  function read(): T {
    const text = globalThis[area].getItem(key);
    const document = text === null ? { version: FORMAT_VERSION, value: empty } : tryParseJson(text);
    if (isRecord(document) && Number(document.version) > FORMAT_VERSION)
      throw new Error("a newer version of Gangway wrote it");
    const usable =
      isRecord(document) &&
      typeof document.value === typeof empty &&
      document.value !== null &&
      Array.isArray(document.value) === Array.isArray(empty);
    if (!usable) throw new Error("it is damaged, and is left as it is");
    return document.value as T;
  }

  const current = signal(empty);
  const unreadable = signal(false);
  function load(): void {
    try {
      const value = read();
      if (!jsonEqual(value, current.peek())) current.value = value;
      unreadable.value = false;
    } catch (error) {
      // Storage that is blocked altogether holds no choice to go against.
      unreadable.value = !(error instanceof DOMException);
      onProblem(`The stored "${key}" could not be read: ${messageOf(error)}.`);
    }
  }
  load();
  addEventListener(
    "storage",
    (event) => (event.key === key || event.key === null) && area === "localStorage" && load(),
  );

  function update(change: (value: T) => T): void {
    let next: T | undefined;
    try {
      const saved = read();
      next = change(unsaved ? current.peek() : saved);
      globalThis[area].setItem(key, stringifyJson({ version: FORMAT_VERSION, value: next }));
      unsaved = false;
    } catch (error) {
      unsaved = true;
      onProblem(`A change could not be saved, and lasts only until this tab closes: ${messageOf(error)}`);
    }
    next ??= change(current.peek());
    if (!jsonEqual(next, current.peek())) current.value = next;
  }
  return { current, unreadable, update };
}
