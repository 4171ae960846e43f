// A server list for another client. It holds no header, and no key that a URL carries.
import { MASK, maskAddress } from "../secrets/names.ts";
import { words } from "../base/text.ts";

export const LIST_FORMATS = {
  "Claude Code": { file: ".mcp.json", key: "mcpServers", variable: "", typed: true },
  Cursor: { file: ".cursor/mcp.json", key: "mcpServers", variable: "env:", typed: false },
  "VS Code": { file: ".vscode/mcp.json", key: "servers", variable: "env:", typed: true },
} as const;

export type ListFormat = keyof typeof LIST_FORMATS;

/** `variables` names the environment variables that stand in for keys. */
export function writeServerList(
  servers: readonly { url: string; name: string }[],
  format: ListFormat,
): { text: string; variables: string[] } {
  const { key, variable, typed } = LIST_FORMATS[format];
  const entries = new Map<string, object>();
  const variables = new Set<string>();
  const unused = (wanted: string, taken: { has(name: string): boolean }): string => {
    let name = wanted;
    for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
    return name;
  };
  for (const server of servers) {
    const stem = ["MCP", ...words(server.name).filter((word) => /^\w+$/.test(word)), "KEY"].join("_").toUpperCase();
    const url = maskAddress(server.url).replaceAll(MASK, () => {
      const name = unused(stem, variables);
      variables.add(name);
      return `\${${variable}${name}}`;
    });
    const type = /\/sse\/?$/.test(new URL(server.url).pathname) ? "sse" : "http";
    entries.set(unused(server.name, entries), typed ? { type, url } : { url });
  }
  return { text: `${JSON.stringify({ [key]: Object.fromEntries(entries) }, null, 2)}\n`, variables: [...variables] };
}
