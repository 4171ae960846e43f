// Following a redirect by hand, so that headers that the browser would carry anywhere stay with their server.
import { BridgeError } from "../base/errors.ts";
import { shownAddress } from "../secrets/address.ts";
import { parseUrl } from "../base/url.ts";
import type { AuthContext } from "./types.ts";

export function isRedirect(response: Response): boolean {
  return response.type === "opaqueredirect" || [301, 302, 307, 308].includes(response.status);
}

export function movedAway(destination: string | undefined): string {
  const where = destination ? shownAddress(destination) : "an address that the browser hides";
  return `The server redirects to ${where}. Credentials go only to the server that they were given for: if you trust the new address, connect to it directly.`;
}

/** Where a redirect leads, if that is on the server's own origin. */
export async function sameServerDestination(
  context: AuthContext,
  from: string,
  response: Response,
  signal: RequestInit["signal"],
): Promise<string> {
  let destination = response.headers.get("location");
  if (destination === null) {
    // The browser hides Location, but tells where a request ended. This one carries no credential and runs nothing.
    const probe = await context.fetch(from, { method: "GET", headers: {}, signal }).catch(() => undefined);
    signal?.throwIfAborted();
    probe?.body?.cancel().catch(() => {});
    destination = probe?.url && probe.url !== from ? probe.url : null;
  }
  const url = destination === null ? undefined : parseUrl(destination, from);
  if (url?.origin !== new URL(context.url).origin) throw new BridgeError("bad-url", movedAway(url?.href));
  return url.href;
}
