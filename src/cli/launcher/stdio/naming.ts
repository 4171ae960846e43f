// A stdio server's name, its address, and its command line as the page shows it.
import { createHash } from "node:crypto";
import type { CommandEntry } from "../../../server-lists/read.ts";
import { canonicalJson } from "../../../base/json.ts";
import { toAlias } from "../../../base/names.ts";
import { looksSecret, MASK, maskAddress } from "../../../secrets/names.ts";

/** Programs that run other programs, and file names that say nothing. */
const GENERIC =
  /^(?:npx|npm|pnpm|bunx?|deno|node|tsx|uvx?|pipx|python[\d.]*|docker|dotnet|java|go|cargo|run|dlx|exec|index|main|dist|build|src|bin|mcp|server|stdio|\.*)$/i;

/** `npx -y @acme/mcp-server-notes` and `node notes/dist/index.js` both give `notes`. */
export function commandName({ command, args }: CommandEntry): string {
  const paths = [command.split(/[\\/]/).at(-1)!, ...args.filter((arg) => !/^-|=|:\/\//.test(arg))];
  const parts = paths.flatMap((path) => path.split(/[\\/]/).reverse());
  const bare = parts.map((part) => part.replace(/^@|@.*|\.(?:[cm]?[jt]s|py|jar|exe|cmd|sh)$/g, ""));
  const name = bare.find((part) => !GENERIC.test(part)) ?? "stdio";
  return toAlias(name.replace(/^(?:(?:mcp|server)[-_])+|(?:[-_](?:mcp|server))+$/g, ""));
}

/**
 * The same at each launch, and another for another program, since consent is bound to a server's URL.
 * A renewed secret leaves it as it is.
 */
export function commandPath(name: string, { command, args, cwd, env }: CommandEntry): string {
  const settings = Object.fromEntries(Object.entries(env).map(([key, value]) => [key, looksSecret(key) ? "" : value]));
  const hash = createHash("sha256").update(canonicalJson([command, args, cwd, settings]));
  return `/stdio/${toAlias(name)}-${hash.digest("hex").slice(0, 20)}`;
}

const namesSecret = (name: string): boolean => looksSecret(name) || /(?:^|[-_])(?:key|auth|pass|pat)$/i.test(name);

function maskWord(word: string, before = ""): string {
  if (/^-[\w-]+$/.test(before) && namesSecret(before) && !word.startsWith("--")) return MASK;
  // `--token=…`, `TOKEN=…`, `Authorization: …`, or such a pair inside a longer argument.
  const pair = [...word.matchAll(/(?<![\w?&-])([\w-]+)["']?(?:[=:] ?)/g)].find(([, name]) => namesSecret(name!));
  const open = pair ? word.slice(0, pair.index + pair[0].length) + MASK : word;
  const address = `file:///${open.replace(/(?<=:\/\/)[^/\s]*@/g, `${MASK}@`)}`;
  return maskAddress(address).slice("file:///".length);
}

/** With secrets masked: those that a flag or a pair names, those in URLs, and whatever looks like a random key. */
export function commandLine({ command, args }: CommandEntry): string {
  return [command, ...args]
    .map((word, index, all) => maskWord(word, all[index - 1]))
    .map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)))
    .join(" ");
}
