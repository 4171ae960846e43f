// A wire log row as it may be shown, copied or exported: with no secret in it.
import { maskEchoes } from "../base/mask-result.ts";
import type { RemoteServer } from "../bridge/remote-server.ts";
import { stringifyJson, type JsonObject } from "../base/json.ts";
import { maskSecrets, maskUrl } from "../base/secrets.ts";
import { shellQuote } from "../base/text.ts";
import type { Message } from "../mcp/jsonrpc.ts";
import { maskResponseHeaders } from "../mcp/wire.ts";
import type { WireRow } from "./wire-log.ts";

/** Arguments, and the person's answers to a server's questions, are where secrets are typed. */
function maskOurs(message: Message, server: RemoteServer, found: unknown[]): Message {
  const { params, result } = message;
  const schema = server.definitions.peek().find(({ name }) => name === params?.name)?.inputSchema;
  const typed = ["arguments", "inputResponses"]
    .filter((key) => params?.[key])
    .map((key) => [key, maskSecrets(params?.[key], schema, found)]);
  return {
    ...message,
    ...(params && { params: { ...params, ...Object.fromEntries(typed) } }),
    ...(result !== undefined && { result: maskSecrets(result) }),
  };
}

export interface SafeRow extends JsonObject {
  message?: Message;
  reply?: Message;
  http?: {
    method: string;
    url: string;
    status?: number;
    requestHeaders: Record<string, string>;
    responseHeaders: Record<string, string>;
  };
}

export function safeRow({ server, entry, stderr }: WireRow): SafeRow {
  const { direction, startedAt, durationMs, bytes, error, http } = entry;
  const secrets: unknown[] = [];
  const sent = direction === "out" ? entry.message : entry.reply;
  const ours = sent && maskOurs(sent, server, secrets);
  const theirs = maskEchoes(direction === "out" ? entry.reply : entry.message, secrets);
  return server.scrub({
    time: new Date(startedAt).toISOString(),
    server: maskUrl(server.id),
    direction,
    durationMs,
    bytes,
    error,
    stderr,
    http: http && { ...http, responseHeaders: maskResponseHeaders(http.responseHeaders) },
    message: direction === "out" ? ours : theirs,
    reply: direction === "out" ? theirs : ours,
  });
}

/** Masked values stay masked, for the person to fill in. */
export function toCurl({ http, message, reply, direction }: SafeRow): string {
  if (!http) return "";
  const body = direction === "in" ? reply : message;
  return [
    `curl --no-buffer --globoff --request ${shellQuote(http.method)} --url ${shellQuote(http.url)}`,
    ...Object.entries(http.requestHeaders).map(
      ([name, value]) => `--header ${shellQuote(value ? `${name}: ${value}` : `${name};`)}`,
    ),
    ...(body ? [`--data-raw ${shellQuote(stringifyJson(body))}`] : []),
  ].join(" \\\n  ");
}

export function toJsonLines(rows: readonly WireRow[]): string {
  return rows.map((row) => `${stringifyJson({ version: 1, ...safeRow(row) })}\n`).join("");
}
