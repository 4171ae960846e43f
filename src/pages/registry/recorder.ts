// Fills the registry in the background. A registry that cannot be used never stops a page from being served.
import { BridgeError } from "../../base/errors.ts";
import type { PageTool } from "../tool-set.ts";
import type { Registry } from "./registry.ts";

/** Writes wait this long, so that a reply goes out first and a burst is one write. */
const DELAY_MS = 50;

export class Recorder {
  readonly #file: string | false | undefined;
  readonly #onError: (error: unknown) => void;
  #opening?: Promise<Registry>;
  #seen: [url: string, tools: PageTool[]][] = [];
  readonly #uses = new Map<string, { url: string; name: string; times: number }>();
  #timer?: ReturnType<typeof setTimeout>;

  /** `file` is `false` for no registry, and `undefined` for the usual one. */
  constructor(file: string | false | undefined, onError: (error: unknown) => void) {
    this.#file = file;
    this.#onError = onError;
  }

  saw(url: string, tools: PageTool[]): void {
    if (tools.length > 0) this.#later(() => this.#seen.push([url, tools]));
  }

  used(url: string, name: string): void {
    const key = `${name} ${url}`;
    const times = (this.#uses.get(key)?.times ?? 0) + 1;
    this.#later(() => this.#uses.set(key, { url, name, times }));
  }

  /** The registry, with all that has been seen in it. */
  async registry(): Promise<Registry> {
    await this.flush();
    return this.#open();
  }

  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#seen.length + this.#uses.size === 0) return;
    try {
      const registry = await this.#open();
      for (const [url, tools] of this.#seen) registry.record(url, tools);
      for (const { url, name, times } of this.#uses.values()) registry.countUses(url, name, times);
    } catch (error) {
      this.#onError(error);
    }
    this.#seen = [];
    this.#uses.clear();
  }

  #later(note: () => void): void {
    if (this.#file === false) return;
    note();
    this.#timer ??= setTimeout(() => void this.flush(), DELAY_MS);
  }

  async #open(): Promise<Registry> {
    const file = this.#file;
    if (file === false) throw new BridgeError("storage", "This server runs without a registry.");
    this.#opening ??= import("./registry.ts").then(({ Registry }) => Registry.open(file));
    return this.#opening;
  }
}
