// Keeps web pages and other people on this machine away from a server on loopback.
import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { parseUrl } from "../base/url.ts";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

/**
 * Why a request must be refused, if it must. A foreign Host is DNS rebinding, and a foreign Origin is another
 * site's script, be it on another local port. Programs other than browsers send no Origin, and pass.
 */
export function localRefusal({ headers }: Pick<IncomingMessage, "headers">): string | undefined {
  const own = parseUrl(`http://${headers.host}`);
  if (!own || own.host !== headers.host?.toLowerCase() || !LOOPBACK_NAMES.includes(own.hostname)) {
    return "The Host header must name localhost.";
  }
  return headers.origin === undefined || headers.origin === own.origin ? undefined : "Other sites may not call this.";
}

export function createToken(): string {
  return randomBytes(24).toString("base64url");
}

/** Takes the same time wherever the two differ. */
export function tokenMatches(given: string | undefined, token: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given ?? ""), digest(token));
}
