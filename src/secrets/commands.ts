// The secrets of a program that is run as a server: in its arguments, and in its environment.
import { shownAddress } from "./address.ts";
import { isNamedCredential } from "./headers.ts";
import { MASK, namesKey } from "./names.ts";

const SHORTEST_VARIABLE = 8;

function maskWord(word: string, before = ""): string {
  if (/^-[\w-]+$/.test(before) && namesKey(before) && !word.startsWith("--")) return MASK;
  // `--token=…`, `TOKEN=…`, `Authorization: …`, or such a pair inside a longer argument.
  const pair = [...word.matchAll(/(?<![\w?&-])([\w-]+)["']?(?:[=:] ?)/g)].find(([, name]) => namesKey(name!));
  const open = pair ? word.slice(0, pair.index + pair[0].length) + MASK : word;
  return open.replace(/[a-z][\w+.-]*:\/\/.*|[^=]+/gis, shownAddress);
}

/** A command's words with secrets masked: those that a flag or a pair names, and whatever looks like a key. */
export function maskCommand(words: readonly string[]): string[] {
  return words.map((word, index) => maskWord(word, words[index - 1]));
}

export function secretsInEnvironment(environment: Record<string, string | undefined>): string[] {
  return Object.entries(environment).flatMap(([name, value = ""]) =>
    name !== "PWD" && value.length >= SHORTEST_VARIABLE && isNamedCredential(name, value) ? [value] : [],
  );
}
