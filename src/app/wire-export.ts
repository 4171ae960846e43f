// A wire log row as it may be shown, copied or exported: with no secret in it.
import { maskEchoes } from "../secrets/mask.ts";
import type { RemoteServer } from "../bridge/remote-server.ts";
import { stringifyJson, type JsonObject } from "../base/json.ts";
import { maskSecrets, maskAddress } from "../secrets/names.ts";
import { shellQuote } from "../base/text.ts";
import type { Message } from "../mcp/jsonrpc.ts";
import { maskResponseHeaders } from "../mcp/wire.ts";
import type { WireRow } from "./wire-log.ts";

/** Arguments, and the person's answers to a server's questions, are where secrets are typed. */
function maskOurs(message: Message, server: RemoteServer): Message {
  const { params, result } = message;
  const schema = server.definitions.peek().find(({ name }) => name === params?.name)?.inputSchema;
  const typed = ["arguments", "inputResponses"]
    .filter((key) => params?.[key])
    .map((key) => [key, maskSecrets(params?.[key], schema)]);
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

export function safeRow({ server, entry, stderr, secrets }: WireRow): SafeRow {
  const { direction, startedAt, durationMs, bytes, error, http } = entry;
  const sent = direction === "out" ? entry.message : entry.reply;
  const ours = sent && maskOurs(sent, server);
  const row = server.scrub({
    time: new Date(startedAt).toISOString(),
    server: maskAddress(server.id),
    direction,
    durationMs,
    bytes,
    error,
    stderr,
    http: http && { ...http, responseHeaders: maskResponseHeaders(http.responseHeaders) },
    message: direction === "out" ? ours : entry.message,
    reply: direction === "out" ? entry.reply : ours,
  });
  return maskEchoes(row, secrets);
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
