// A result as it may be stored.
import { jsonEqual, mapStrings, stringifyJson, tryParseJson } from "./json.ts";
import type { CallToolResult } from "./protocol.ts";
import { looksSecret, MASK, maskSecrets } from "./secrets.ts";

/** A shorter secret would match all over a text. */
const SHORTEST_SECRET = 4;

/** Judging each distinct key once is many times quicker than masking, and most results have nothing to mask. */
function hasSecretKey(json: string): boolean {
  return [...new Set(json.match(/"[^"]*"\s*:/g))].some(looksSecret);
}

function maskJsonText(text: string): string {
  const value = /^\s*[[{]/.test(text) && hasSecretKey(text) ? tryParseJson(text) : undefined;
  const masked = maskSecrets(value);
  return jsonEqual(value, masked) ? text : stringifyJson(masked, 2);
}

/** Masks the secrets that were sent wherever a value echoes them. */
export function maskEchoes<T>(value: T, sent: unknown[]): T {
  const echoes = sent
    .map(String)
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())])
    .sort((a, b) => b.length - a.length);
  return echoes.length === 0
    ? value
    : mapStrings(value, (text) => echoes.reduce((rest, echo) => rest.replaceAll(echo, MASK), text));
}

/** Masks echoes of the secrets that were sent, and what sits under a secret-looking key. */
export function maskResult(result: CallToolResult, sent: unknown[]): CallToolResult {
  const masked = hasSecretKey(stringifyJson(result)) ? (maskSecrets(result) as CallToolResult) : result;
  return maskEchoes(mapStrings(masked, maskJsonText), sent);
}
