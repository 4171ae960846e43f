interface Entry<V> {
  value: V;
  size: number;
  storedAt: number;
  expiresAt: number;
}

/** Values with a lifetime, within a size budget. The least recently used go first. */
export class ExpiringCache<V> {
  /** Counts the times it was cleared, so that a read which began before can tell that it is out of date. */
  epoch = 0;
  readonly #entries = new Map<string, Entry<V>>();
  readonly #budget: number;
  readonly #now: () => number;
  #size = 0;

  constructor(budget: number, now: () => number = Date.now) {
    this.#budget = budget;
    this.#now = now;
  }

  get(key: string): { value: V; ageMs: number } | undefined {
    const entry = this.#entries.get(key);
    this.delete(key);
    if (!entry || entry.expiresAt <= this.#now()) return undefined;
    this.#add(key, entry);
    return { value: entry.value, ageMs: this.#now() - entry.storedAt };
  }

  set(key: string, value: V, valueSize: number, ttlMs: number): void {
    this.delete(key);
    const size = valueSize + key.length;
    if (size > this.#budget || ttlMs <= 0) return;
    this.#add(key, { value, size, storedAt: this.#now(), expiresAt: this.#now() + ttlMs });
    for (const oldest of this.#entries.keys()) {
      if (this.#size <= this.#budget) break;
      this.delete(oldest);
    }
  }

  delete(key: string): void {
    this.#size -= this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }

  clear(): void {
    this.epoch++;
    this.#entries.clear();
    this.#size = 0;
  }

  #add(key: string, entry: Entry<V>): void {
    this.#entries.set(key, entry);
    this.#size += entry.size;
  }
}
