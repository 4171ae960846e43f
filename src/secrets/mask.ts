// A result as it may be stored.
import { jsonEqual, mapStrings, stringifyJson, tryParseJson } from "../base/json.ts";
import type { CallToolResult } from "../base/protocol.ts";
import { looksSecret, MASK, maskSecrets, maskUrl } from "./names.ts";

/** A shorter secret would match all over a text. */
const SHORTEST_SECRET = 4;

/** Judging each distinct key once is many times quicker than masking, and most results have nothing to mask. */
function hasSecretKey(json: string): boolean {
  // The second form is a pair such as `{ "name": "Authorization", "value": … }`.
  return [...new Set(json.match(/"(?:name|key)"\s*:\s*"[^"]*"|"[^"]*"\s*:/g))].some(looksSecret);
}

function maskText(text: string, found: unknown[]): string {
  if (!text.includes('"') || !hasSecretKey(text)) return maskUrl(text);
  const value = /^\s*[[{]/.test(text) ? tryParseJson(text) : undefined;
  // JSON that is cut short, or sits in prose, is masked where it stands.
  const pair = /"([^"\\]{1,80})"(\s{0,8}:\s{0,8})"(?:[^"\\]|\\.){0,8000}"?/g;
  if (value === undefined)
    return maskUrl(
      text.replace(pair, (all, key: string, colon: string) => (looksSecret(key) ? `"${key}"${colon}"${MASK}"` : all)),
    );
  const masked = maskSecrets(value, {}, found);
  return maskUrl(jsonEqual(value, masked) ? text : stringifyJson(masked, 2));
}

/** Masks the secrets inside a value's strings: in JSON text, and in the queries of URLs. */
export function maskTexts<T>(value: T, found: unknown[] = []): T {
  return mapStrings(value, (text) => maskText(text, found));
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
  return maskEchoes(maskTexts(masked), sent);
}
