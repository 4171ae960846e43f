// Prompts are laid out by an estimate of their tokens. Where the model counts more, they are laid out again, smaller.
import { BridgeError } from "../../base/errors.ts";

/** Roughly one token: a short word, two marks, or a single digit or other character. */
const TOKEN = /[A-Z]?[a-z]{1,9}|[A-Z]{1,3}|[!-/:-@[-`{-~]{1,2}|\s{2,8}|[^ ]/gu;
const LONGEST_TOKEN = 11;
const MAX_ATTEMPTS = 6;

/** Counting ends a little past `limit`, so a huge text costs no more than one that fits. */
export function estimateTokens(text: string, limit = Infinity): number {
  return text.slice(0, (limit + 1) * LONGEST_TOKEN).match(TOKEN)?.length ?? 0;
}

/** The start of a text, up to a number of tokens. */
export function takeTokens(text: string, tokens: number): string {
  let taken = 0;
  for (const match of text.matchAll(TOKEN)) {
    taken++;
    if (taken > tokens) return text.slice(0, match.index);
  }
  return text;
}

/** The prompt did not fit. `share` is how much of it would have. */
export class Overflow extends Error {
  readonly share: number;

  constructor(share: number) {
    super("The prompt is larger than the model's window.");
    this.share = share;
  }
}

export function tooLong(): BridgeError {
  return new BridgeError("limit", "This request is too long for the model's window. Shorten it, or send it in parts.");
}

/** Tries with `tokens`, and with fewer each time that the attempt overflows. */
export async function withinWindow<T>(tokens: number, attempt: (tokens: number) => Promise<T>): Promise<T> {
  for (let tries = 0; tries < MAX_ATTEMPTS; tries++) {
    try {
      return await attempt(Math.floor(tokens));
    } catch (error) {
      if (!(error instanceof Overflow)) throw error;
      tokens *= Math.max(0.3, Math.min(error.share, 1) * 0.93);
    }
  }
  throw tooLong();
}
