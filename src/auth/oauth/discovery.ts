// From a server's URL to its provider's endpoints.
// https://modelcontextprotocol.io/specification/2026-07-28/basic/authorization/authorization-server-discovery
import type { AuthorizationServer } from "oauth4webapi";
import { messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { shownAddress } from "../../secrets/address.ts";
import { clip } from "../../base/text.ts";
import { isLocalHost, openableUrl, parseUrl } from "../../base/url.ts";
import type { OAuthSettings, AuthContext } from "../types.ts";
import { request } from "./request.ts";
import { atLatestStep, mark, record, SignInError } from "./trace.ts";

export interface Discovered {
  provider: AuthorizationServer;
  resource: string;
  resourceScope: string;
  /** The server published nothing, so the endpoints are the 2025-03-26 defaults. */
  guessed?: boolean;
}

const MAX_ISSUERS = 5;
const ENDPOINTS = ["authorization_endpoint", "token_endpoint", "registration_endpoint", "revocation_endpoint"];

export const stringsIn = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((item) => typeof item === "string") : [];

const pathOf = (url: URL): string => url.pathname.replace(/\/$/, "");

export function resourceMetadataUrls(server: URL, named?: string): string[] {
  const root = `${server.origin}/.well-known/oauth-protected-resource`;
  const given = named && parseUrl(named, server.href)?.href;
  return [...new Set([...(given ? [given] : []), root + pathOf(server), root])];
}

export function providerMetadataUrls(issuer: URL): string[] {
  const { origin } = issuer;
  const path = pathOf(issuer);
  const urls = [
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ];
  return [...new Set(urls)];
}

/** A published resource may be the server's URL or a part of it that ends at a slash. */
export function resourceCovers(resource: string, server: URL): boolean {
  const url = parseUrl(resource);
  return url?.origin === server.origin && `${pathOf(server)}/`.startsWith(`${pathOf(url)}/`);
}

/** Comparing as URLs forgives the slash after a bare origin, and none after a path. */
export function sameIssuer(one: string, other: string): boolean {
  return parseUrl(one)?.href === parseUrl(other)?.href;
}

const settingsOf = (context: AuthContext): OAuthSettings => context.store.preferences.peek().settings ?? {};

/** Refuses a URL from a server that could run script, travel in the clear, or lead from the web to this network. */
function checkUrl(context: AuthContext, name: string, value: unknown): URL {
  const url = typeof value === "string" ? openableUrl(value) : undefined;
  const chosen = [context.url, settingsOf(context).issuer].flatMap((text) => parseUrl(text ?? "") ?? []);
  if (url && (!isLocalHost(url.hostname) || chosen.some(({ hostname }) => isLocalHost(hostname)))) return url;
  const fault = url ? "is a local address, but the server is not local" : "must be https, or http on localhost";
  throw new SignInError(`The ${name} ${fault}.`, { facts: [[name, clip(JSON.stringify(value) ?? "missing", 300)]] });
}

/** A failure to read, an error status and a page that is not the document are all a miss. */
async function fetchDocument(
  context: AuthContext,
  outgoing: { title: string; url: string; signal: AbortSignal },
  key: string,
): Promise<JsonObject | undefined> {
  const reply = await request(context, outgoing).catch(() => outgoing.signal.throwIfAborted());
  if (!reply?.ok) return undefined;
  if (reply.fields?.[key]) return reply.fields;
  mark(context, "miss", `The reply is not JSON that holds "${key}".`);
  return undefined;
}

export async function findResourceMetadata(context: AuthContext, signal: AbortSignal): Promise<JsonObject | undefined> {
  const server = new URL(context.url);
  for (const url of resourceMetadataUrls(server, context.challenge?.resource_metadata)) {
    const title = "Resource metadata";
    try {
      if (new URL(url).origin !== server.origin) checkUrl(context, "resource_metadata URL", url);
    } catch (error) {
      // A server behind a proxy often names its inner address here, and still serves the well-known one.
      record(context, { title, outcome: "miss", note: messageOf(error), request: { method: "GET", url } });
      continue;
    }
    const found = await fetchDocument(context, { title, url, signal }, "authorization_servers");
    if (found) return found;
  }
  return undefined;
}

function wrongIssuer(expected: string, stated: string): SignInError {
  const facts: [string, string][] = [
    ["Expected issuer", expected],
    ["Issuer in the metadata", clip(stated, 300)],
  ];
  const fault = "The provider's metadata names another issuer than expected, so it cannot be trusted.";
  if (stated.includes("{tenantid}")) {
    const advice = "Enter your tenant's issuer in the OAuth settings: this one, with your tenant's ID for {tenantid}.";
    return new SignInError(`${fault} ${advice}`, { facts, see: "settings" });
  }
  const offer = openableUrl(stated) && { label: "Use the issuer in the metadata", settings: { issuer: stated } };
  return new SignInError(`${fault} If you know that issuer to be right, set it for this server.`, { facts, offer });
}

async function findProvider(
  context: AuthContext,
  issuer: string,
  signal: AbortSignal,
): Promise<JsonObject | undefined> {
  const expected = checkUrl(context, "issuer", issuer);
  let mismatch: SignInError | undefined;
  for (const url of providerMetadataUrls(expected)) {
    const found = await fetchDocument(context, { title: "Provider metadata", url, signal }, "issuer");
    if (typeof found?.issuer !== "string") continue;
    if (sameIssuer(found.issuer, issuer)) return found;
    mark(context, "miss", `It names the issuer ${clip(found.issuer, 300)}.`);
    mismatch ??= atLatestStep(context, wrongIssuer(issuer, found.issuer));
  }
  if (mismatch) throw mismatch;
  return undefined;
}

function checkProvider(context: AuthContext, metadata: JsonObject): AuthorizationServer {
  for (const [index, name] of ENDPOINTS.entries())
    if (index < 2 || metadata[name]) checkUrl(context, name, metadata[name]);
  const methods = metadata.code_challenge_methods_supported;
  if (!stringsIn(methods).includes("S256") && !settingsOf(context).assumePkce) {
    throw new SignInError(
      "The provider does not say that it supports PKCE with S256, which keeps a stolen code from being used. Some, such as Amazon Cognito, support it without saying so.",
      {
        facts: [["code_challenge_methods_supported", clip(JSON.stringify(methods) ?? "missing", 300)]],
        offer: { label: "Assume that it supports S256", settings: { assumePkce: true } },
      },
    );
  }
  return metadata as AuthorizationServer;
}

function chooseResource(context: AuthContext, published: unknown): string {
  const server = new URL(context.url);
  const { resource } = settingsOf(context);
  if (resource) return resource;
  if (typeof published !== "string") return server.origin + (server.pathname === "/" ? "" : server.pathname);
  // Untouched, since providers compare it letter for letter.
  if (resourceCovers(published, server)) return published;
  throw new SignInError(
    "The server asks for a token that is meant for another address. It could use that token there in your name, so accept this only if both are the same service.",
    {
      facts: [
        ["Server", shownAddress(context.url)],
        ["Resource in its metadata", clip(published, 300)],
      ],
      offer: { label: "Accept this resource", settings: { resource: published } },
    },
  );
}

export async function discover(context: AuthContext, signal: AbortSignal): Promise<Discovered> {
  const metadata = await findResourceMetadata(context, signal);
  const resource = chooseResource(context, metadata?.resource);
  const resourceScope = stringsIn(metadata?.scopes_supported).join(" ");
  const { issuer: chosen } = settingsOf(context);
  const named = chosen ? [chosen] : stringsIn(metadata?.authorization_servers).slice(0, MAX_ISSUERS);
  // Before 2025-06-18, a server was its own provider.
  const { origin } = new URL(context.url);
  let failure: unknown;
  for (const issuer of named.length > 0 ? named : [origin]) {
    try {
      const found = await findProvider(context, issuer, signal);
      if (found) return { provider: checkProvider(context, found), resource, resourceScope };
    } catch (error) {
      signal.throwIfAborted();
      failure ??= atLatestStep(context, error);
    }
  }
  if (failure) throw failure;
  if (named.length > 0) {
    const launcher = context.relay ? "" : " If it does not allow web pages (CORS), start Gangway with its launcher.";
    throw new SignInError(`The provider's metadata could not be read at any of its addresses.${launcher}`, {
      facts: [["Issuer", named.join(", ")]],
    });
  }
  const provider = {
    issuer: origin,
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/token`,
    registration_endpoint: `${origin}/register`,
  };
  return { provider, resource, resourceScope, guessed: true };
}
