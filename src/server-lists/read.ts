// Server lists as Claude, Cursor and VS Code keep them.
import { headersFor } from "../auth/credentials.ts";
import { messageOf } from "../base/errors.ts";
import { isRecord, type JsonObject } from "../base/json.ts";
import { readTypedUrl } from "../base/url.ts";
import { entriesIn, URL_KEYS } from "./parse.ts";

export interface RemoteEntry {
  name?: string;
  url: string;
  headers?: Record<string, string>;
}

export interface CommandEntry {
  name?: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd?: string;
  envFile?: string;
}

export interface ServerList {
  remote: RemoteEntry[];
  commands: CommandEntry[];
  /** What was left out, and why. */
  notes: string[];
}

/** Gives the value of `${name}`, such as `env:TOKEN` or `workspaceFolder`. */
export type Variables = (name: string) => string | undefined;

function asText(value: unknown, field: string): string {
  if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return String(value);
  throw new Error(`"${field}" must be text.`);
}

function pairsOf(value: unknown, field: string): [string, string][] {
  if (value === undefined || value === null) return [];
  if (!isRecord(value)) throw new Error(`"${field}" must be an object of names and values.`);
  return Object.entries(value).flatMap(([name, item]) => (item === null ? [] : [[name, asText(item, name)]]));
}

function argsOf({ args }: JsonObject): string[] {
  if (args === undefined || args === null) return [];
  if (!Array.isArray(args)) throw new Error('"args" must be a list.');
  return args.map((arg) => asText(arg, "args"));
}

function expand(text: string, variables: Variables): string {
  return text.replace(/\$\{([^${}]+)\}/g, (whole, inner: string) => {
    const [name = "", ...fallback] = inner.split(":-");
    const value = fallback.length > 0 ? variables(name) || fallback.join(":-") : variables(name);
    if (value === undefined) throw new Error(`${whole} has no value.`);
    return value;
  });
}

/** Claude Desktop reaches remote servers through the mcp-remote command, which Gangway has no need of. */
function behindProxy(entry: JsonObject): { url: string; headers: [string, string][] } | undefined {
  const line = [String(entry.command), ...argsOf(entry)];
  const start = line.findIndex((word) => /^mcp-remote(?:@|$)/.test(word));
  const url = line.slice(start + 1).find((word) => /^https?:/.test(word));
  if (start < 0 || !url) return undefined;
  const headers = line.filter((_word, index) => line[index - 1] === "--header").map((pair) => pair.split(":"));
  return { url, headers: headers.map(([name = "", ...value]) => [name, value.join(":")]) };
}

function readEntry(entry: JsonObject, variables: Variables, note: (text: string) => void): RemoteEntry | CommandEntry {
  const env = new Map(pairsOf(entry.env, "env"));
  const urlKey = URL_KEYS.find((key) => entry[key]);
  const remote = urlKey
    ? { url: asText(entry[urlKey], urlKey), headers: pairsOf(entry.headers, "headers") }
    : behindProxy(entry);
  const fill = (text: string): string => expand(text, variables);
  if (remote) {
    const own: Variables = (name) => (env.has(name) ? fill(env.get(name)!) : variables(name));
    const url = readTypedUrl(expand(remote.url, own));
    const pairs = remote.headers.flatMap(([name, value]) => {
      try {
        return value.trim() ? Object.entries(headersFor({ headers: { [name]: expand(value, own) } })) : [];
      } catch (error) {
        note(`comes without its ${name} header: ${messageOf(error)} Enter it under the server's credentials.`);
        return [];
      }
    });
    return pairs.length > 0 ? { url, headers: Object.fromEntries(pairs) } : { url };
  }
  if (!entry.command) throw new Error('it has neither "url" nor "command".');
  const optional = (field: string): string | undefined =>
    entry[field] ? fill(asText(entry[field], field)) : undefined;
  return {
    command: fill(asText(entry.command, "command")).trim(),
    args: argsOf(entry).map(fill),
    env: Object.fromEntries([...env].map(([name, value]) => [name, fill(value)])),
    cwd: optional("cwd"),
    envFile: optional("envFile"),
  };
}

/** Throws "bad-input" where the text is no list. One bad entry earns a note, and its neighbours still load. */
export function readServerList(text: string, variables: Variables = () => undefined): ServerList {
  const list: ServerList = { remote: [], commands: [], notes: [] };
  const urls = new Set<string>();
  for (const [index, [key, entry]] of entriesIn(text).entries()) {
    const name = key.trim() || (isRecord(entry) && typeof entry.name === "string" ? entry.name : undefined);
    const note = (fault: string): void => void list.notes.push(`${name ?? `Server ${index + 1}`} ${fault}`);
    try {
      if (!isRecord(entry)) throw new Error("it is not an object.");
      if (String(entry.disabled) === "true" || String(entry.enabled) === "false") throw new Error("it is disabled.");
      const server = { name, ...readEntry(entry, variables, note) };
      if ("command" in server) list.commands.push(server);
      else if (urls.has(server.url)) throw new Error("an earlier entry has the same URL.");
      else {
        urls.add(server.url);
        list.remote.push(server);
      }
    } catch (error) {
      note(`is left out: ${messageOf(error)}`);
    }
  }
  return list;
}
