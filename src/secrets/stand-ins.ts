// Secrets in text that the person edits. Each gets a mask of its own, so it finds its way back wherever the mask is moved.
import { mapStrings } from "../base/json.ts";
import { MASK } from "./names.ts";

export class StandIns {
  readonly #secrets = new Map<string, unknown>();

  readonly hide = (secret: unknown): string => {
    const standIn = MASK + (this.#secrets.size === 0 ? "" : this.#secrets.size + 1);
    this.#secrets.set(standIn, secret);
    return standIn;
  };

  restore(value: unknown): unknown {
    return mapStrings(value, (text) => this.#secrets.get(text) ?? text);
  }
}
