// A record of each message as it went over the wire, for the wire log.
import type { Fetch } from "../base/protocol.ts";
import { looksSecret, MASK, maskAddress } from "../secrets/names.ts";
import type { HeaderMap } from "./headers.ts";
import type { Message } from "./jsonrpc.ts";

/** A message with its reply. It is filled in as the exchange goes on, and reported at each step. */
export interface WireEntry {
  direction: "out" | "in";
  startedAt: number;
  /** Absent for a GET or DELETE, which carries none. */
  message?: Message;
  reply?: Message;
  /** The size of what was received. */
  bytes?: number;
  durationMs?: number;
  error?: string;
  http?: { method: string; url: string; requestHeaders: HeaderMap; status?: number; responseHeaders?: Headers };
}

export interface WireInit extends RequestInit {
  wire?: WireEntry;
}

/** Any header that the client itself does not write may be a credential. */
const OWN_HEADER = /^(?:accept|content-type|last-event-id|mcp-(?:protocol-version|method|name|param-.+))$/;

function maskRequestHeaders(headers: HeadersInit = {}): HeaderMap {
  const masked: HeaderMap = {};
  for (const [name, value] of headers instanceof Headers || Array.isArray(headers)
    ? headers
    : Object.entries(headers)) {
    const scheme = name === "authorization" ? (/^(?:Bearer|Basic) /.exec(value)?.[0] ?? "") : "";
    masked[name] =
      OWN_HEADER.test(name) && !(name.startsWith("mcp-param-") && looksSecret(name)) ? value : scheme + MASK;
  }
  return masked;
}

export function maskResponseHeaders(headers: Headers | undefined): HeaderMap {
  return Object.fromEntries(
    [...(headers ?? [])].map(([name, value]) => [name, name === "mcp-session-id" || looksSecret(name) ? MASK : value]),
  );
}

/** Goes under the credentials, so that it notes the headers as they really leave. */
export function tapWire(fetch: Fetch): Fetch {
  return async (url, init: WireInit = {}) => {
    if (!init.wire) return fetch(url, init);
    const http = {
      method: init.method ?? "GET",
      url: maskAddress(url),
      requestHeaders: maskRequestHeaders(init.headers),
    };
    init.wire.http = http;
    const response = await fetch(url, init);
    Object.assign(http, { status: response.status, responseHeaders: response.headers });
    return response;
  };
}
