// Servers take keys in their addresses, under any name and in any part.
import { hasKeyPrefix, isWord, looksRandom, MASK, namesKey } from "./names.ts";

/** A query value, or a part of the path that is not a plain word. */
export interface AddressPart {
  /** How the person's choice to keep it is written: `?name`, or `/text`. */
  id: string;
  /** Its query parameter's, or "". */
  name: string;
  /** As the address spells it. */
  text: string;
  looksLikeKey: boolean;
}

const MOST_PLAIN_WORDS = 3;

function isPlain(segment: string): boolean {
  const parts = segment.split(/[-_.@]/).filter(Boolean);
  const isVersion = /^v?\d{1,2}(?:\.\d{1,2})*(?:alpha|beta)?\d?$/.test(segment);
  return isVersion || (parts.length <= MOST_PLAIN_WORDS && parts.every(isWord) && !hasKeyPrefix(segment));
}

/** The address with each part that may be a key replaced. It also reads a file's path, or an address that is masked. */
export function mapAddress(address: string, replace: (part: AddressPart) => string): string {
  const [, origin = "", path = "", query = ""] = /^([a-z][\w+.-]*:\/\/[^/?#]*)?([^?#]*)(.*)$/is.exec(address) ?? [];
  const inPath = (text: string): string =>
    isPlain(text) ? text : replace({ id: `/${text}`, name: "", text, looksLikeKey: looksRandom(text) });
  const inQuery = (pair: string): string => {
    // A key that stands alone may end in `=`, or be given a value.
    const named = /^([^=]+)=(?!=*$)(.*)$/s.exec(pair);
    const [, name = "", text = pair] = named && !looksRandom(named[1]!) ? named : [];
    if (!name && isPlain(text.replace(/=$/, ""))) return pair;
    const part = { id: `?${name || text}`, name, text, looksLikeKey: namesKey(name) || looksRandom(text) };
    return (name && `${name}=`) + replace(part);
  };
  const host = origin.replace(/(?<=\/\/).*@/s, `${MASK}@`);
  return host + path.replace(/[^/]+/g, inPath) + query.replace(/(?<=[?&#])[^&#]+/g, inQuery);
}

export function addressParts(address: string): AddressPart[] {
  const parts: AddressPart[] = [];
  mapAddress(address, (part) => {
    parts.push(part);
    return part.text;
  });
  return parts;
}

/** For whatever may leave the machine. No guess is complete, so it hides every part that the person has not kept. */
export function maskAddress(address: string, kept: readonly string[] = []): string {
  return mapAddress(address, ({ id, text }) => (kept.includes(id) ? text : MASK));
}

/** For the person's own screen, where two servers must be told apart. It hides what looks like a key. */
export function shownAddress(address: string): string {
  return mapAddress(address, ({ text, looksLikeKey }) => (looksLikeKey ? MASK : text));
}
