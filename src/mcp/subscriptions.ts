/** Who is listening to which resource. It outlasts sessions, each of which is told afresh. */
export class Subscriptions {
  readonly #listeners = new Map<string, Set<() => void>>();

  get uris(): string[] {
    return [...this.#listeners.keys()];
  }

  /** Says whether this is the resource's first listener. */
  add(uri: string, listener: () => void): boolean {
    const listeners = this.#listeners.get(uri) ?? new Set();
    this.#listeners.set(uri, listeners.add(listener));
    return listeners.size === 1;
  }

  /** Says whether that was its last. */
  remove(uri: string, listener: () => void): boolean {
    const listeners = this.#listeners.get(uri);
    listeners?.delete(listener);
    return listeners?.size === 0 && this.#listeners.delete(uri);
  }

  /** An update may name a part of what was subscribed to. */
  tell(updated: string): void {
    for (const [uri, listeners] of this.#listeners) {
      if (updated === uri || updated.startsWith(`${uri.replace(/\/$/, "")}/`))
        listeners.forEach((listener) => listener());
    }
  }
}
