// Which headers carry credentials.
import { hasKeyPrefix, looksSecret, MASK, namesKey, readsAsWords } from "./names.ts";

type HeaderValues = Record<string, string>;

/** Names that choose a format, an account or a mode, whatever their values look like. */
const SELECTOR =
  /(?:^|[-_])(?:accept|type|encoding|language|agent|origin|url|host|id|ref|name|version|region|org\w*|project|tenant|workspace|account|user|database|db|schema|toolsets|tools|mode|env\w*)$/i;
const KEY_OF_DATA = /(?:partition|sort|order|range|row|shard|routing|cache|idempotency|project|space|issue)[-_]?key$/i;
/** Any header that the client itself does not write may be a credential. */
const OWN_HEADER = /^(?:accept|content-type|last-event-id|mcp-(?:protocol-version|method|name|param-.+))$/;

export const isSelector = (name: string): boolean => SELECTOR.test(name) && !namesKey(name);

/** Whether a header or a query parameter says that it holds a credential. `X-Partition-Key: customers` does not. */
export function isNamedCredential(name: string, value: string): boolean {
  const isOtherKey = KEY_OF_DATA.test(name);
  return looksSecret(name) || hasKeyPrefix(value) || (namesKey(name) && !isOtherKey);
}

/** The credentials among the headers that a person gave, without a scheme such as `Bearer`. */
export function credentialsIn(headers: HeaderValues): string[] {
  const isCredential = ([name, value]: [string, string]): boolean =>
    isNamedCredential(name, value) || !(isSelector(name) || readsAsWords(value));
  return Object.entries(headers)
    .filter(isCredential)
    .flatMap(([name, value]) =>
      name === "cookie" ? [value, ...(value.match(/(?<==)[^;]{12,}/g) ?? [])] : value.replace(/^\w+ /, ""),
    );
}

export function maskRequestHeaders(headers: HeaderValues): HeaderValues {
  const shown = (name: string, value: string): string => {
    const scheme = name === "authorization" ? (/^(?:Bearer|Basic) /.exec(value)?.[0] ?? "") : "";
    return OWN_HEADER.test(name) ? value : scheme + MASK;
  };
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, shown(name, value)]));
}

export function maskResponseHeaders(headers: Iterable<[string, string]> = []): HeaderValues {
  return Object.fromEntries(Array.from(headers, ([name, value]) => [name, namesKey(name) ? MASK : value]));
}
