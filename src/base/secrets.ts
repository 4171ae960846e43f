// What counts as a secret by its name, and how one is hidden.
import { isRecord } from "./json.ts";
import { words } from "./text.ts";

export const MASK = "••••••";

const SECRET_NAME =
  /(?:^| )(?:pass(?:word|wd|phrase|code)|pwd|secret|credentials?|authorization|cookie|bearer|cvv|cvc|otp|apikey|(?:api|access|private|secret|account|subscription|license) key|connection string|code verifier|client assertion|(?<!(?:page|next|continuation|progress|input|output|max|skip|sync|from|to) )token)(?: value)?$/;

/** Whether a field, header or query parameter of this name is likely to hold a secret. */
export function looksSecret(name: string): boolean {
  return SECRET_NAME.test(words(name).join(" "));
}

/** A copy of a JSON value with the text and numbers under every secret-looking key masked. */
export function maskSecrets(value: unknown, secret = false): unknown {
  if (Array.isArray(value)) return value.map((item) => maskSecrets(item, secret));
  if (!isRecord(value)) return secret && value !== null && typeof value !== "boolean" ? MASK : value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, maskSecrets(item, secret || looksSecret(key))]),
  );
}

const QUERY_PAIR = /([?&])([^=&#]+)=[^&#]*/g;

function isSecretParameter(name: string): boolean {
  return looksSecret(name) || /^(?:key|sig|auth|session_?id)$/i.test(name);
}

/** Some servers take their key in the query string. Show, log and export URLs through this. */
export function maskUrl(text: string): string {
  if (!text.includes("?")) return text;
  return text.replace(QUERY_PAIR, (pair, separator: string, name: string) =>
    isSecretParameter(name) ? `${separator}${name}=${MASK}` : pair,
  );
}

/** The keys in a URL's query that are long enough to be told from ordinary words. */
export function secretsInUrl(url: string): string[] {
  return [...new URL(url).searchParams]
    .filter(([name, value]) => isSecretParameter(name) && value.length >= 8)
    .map(([, value]) => value);
}
