// The token and revocation endpoints: oauth4webapi builds and checks the messages, and providers' habits are undone first.
import * as oauth from "oauth4webapi";
import { messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Tokens, OAuthClient, AuthContext, Terms } from "../types.ts";
import { findClaims } from "./claims.ts";
import { conforming, refusalIn, request, type Outgoing, type ProviderReply } from "./request.ts";
import { mark, SignInError } from "./trace.ts";

const REFRESH_MARGIN_MS = 30_000;

/** The provider has turned the code or token down for good. */
export class GrantRefused extends SignInError {}

function authenticate({ id, secret, method }: OAuthClient): oauth.ClientAuth {
  if (!secret || method === "none") return oauth.None();
  if (method === "client_secret_post") return oauth.ClientSecretPost(secret);
  // The library's own also escapes "-" and "_", which many providers never unescape.
  const pair = `${encodeURIComponent(id)}:${encodeURIComponent(secret)}`;
  return (_provider, _client, _body, headers) => headers.set("authorization", `Basic ${btoa(pair)}`);
}

type Send = (
  provider: oauth.AuthorizationServer,
  client: oauth.Client,
  auth: oauth.ClientAuth,
  options: oauth.TokenEndpointRequestOptions,
) => Promise<Response>;

/** Sends what the library builds, once and to the end: a reply that is dropped takes a rotated token with it. */
async function post(context: AuthContext, title: string, terms: Terms, send: Send): Promise<ProviderReply> {
  let built!: Outgoing;
  await send(terms.provider, { client_id: terms.client.id }, authenticate(terms.client), {
    additionalParameters: terms.target,
    // Discovery has checked the endpoints, and lets plain http through on loopback only.
    [oauth.allowInsecureRequests]: true,
    [oauth.customFetch]: async (url, { method, headers, body }) => {
      built = { title, url, method, headers, body, singleUse: true };
      return new Response();
    },
  });
  return request(context, built);
}

/** Slack calls bearer tokens "bot" or "user", and others name no type. An ID token only gives a name, so it is not checked. */
function normalise({ token_type: type, scope, ...fields }: JsonObject): JsonObject {
  return {
    ...fields,
    id_token: undefined,
    token_type: !type || type === "bot" || type === "user" ? "bearer" : type,
    scope: Array.isArray(scope) ? scope.join(" ") : scope,
  };
}

async function obtain(
  context: AuthContext,
  title: string,
  terms: Terms & Partial<Tokens>,
  send: Send,
): Promise<Tokens> {
  const reply = await post(context, title, terms, send);
  const { provider, client, target, requestedScope } = terms;
  const error = reply.fields?.error;
  if (!reply.ok || !reply.fields || error) {
    if (error === "invalid_client" && client.registered) context.store.setClient();
    const passing = reply.status >= 500 || reply.status === 429 || error === "temporarily_unavailable";
    const final = !passing && (error || reply.status === 400 || reply.status === 401);
    throw new (final ? GrantRefused : SignInError)(`${title} was refused: ${refusalIn(reply)}`, {
      facts: [["Client ID", client.id], ["Redirect URI", context.redirectUri], ...Object.entries(target)],
      see: "settings",
    });
  }
  const response = conforming(normalise(reply.fields), 200);
  const tokens = await oauth.processGenericTokenEndpointResponse(provider, { client_id: client.id }, response);
  if (tokens.token_type !== "bearer" || /[^ -~]/.test(tokens.access_token)) {
    throw new SignInError("The provider issued a token that cannot be sent as a bearer token.");
  }
  const now = Date.now();
  const refreshToken = tokens.refresh_token ?? terms.refreshToken;
  const grant: Tokens = {
    provider,
    client,
    target,
    requestedScope,
    accessToken: tokens.access_token,
    refreshToken,
    scope: tokens.scope ?? terms.scope ?? requestedScope,
    signedInAt: terms.signedInAt ?? now,
    serial: (terms.serial ?? -1) + 1,
  };
  const isRefresh = terms.signedInAt !== undefined;
  grant.claims = isRefresh ? terms.claims : await findClaims(context, grant, reply.fields.id_token);
  if (tokens.expires_in === undefined) return grant;
  const lifeMs = tokens.expires_in * 1000;
  const refreshAt = refreshToken ? now + lifeMs - Math.min(REFRESH_MARGIN_MS, lifeMs / 10) : undefined;
  return { ...grant, expiresAt: now + lifeMs, refreshAt };
}

export function exchangeCode(
  context: AuthContext,
  terms: Terms,
  answer: URLSearchParams,
  verifier: string,
): Promise<Tokens> {
  return obtain(context, "Code exchange", terms, (provider, client, auth, options) =>
    oauth.authorizationCodeGrantRequest(provider, client, auth, answer, context.redirectUri, verifier, options),
  );
}

export function exchangeRefreshToken(context: AuthContext, grant: Tokens): Promise<Tokens> {
  return obtain(context, "Refresh", grant, (provider, client, auth, options) =>
    oauth.refreshTokenGrantRequest(provider, client, auth, grant.refreshToken!, options),
  );
}

/** The tokens are already forgotten, so a failure here only shows in the trace. */
export async function revoke(context: AuthContext, grant: Tokens): Promise<void> {
  if (!grant.provider.revocation_endpoint) return;
  const tokens = { refresh_token: grant.refreshToken, access_token: grant.accessToken };
  for (const [hint, token] of Object.entries(tokens)) {
    if (!token) continue;
    try {
      const reply = await post(context, "Revocation", grant, (provider, client, auth, options) =>
        oauth.revocationRequest(provider, client, auth, token, {
          ...options,
          additionalParameters: { token_type_hint: hint },
        }),
      );
      if (!reply.ok) mark(context, "failed", `The provider did not revoke the token: ${refusalIn(reply)}`);
    } catch (error) {
      mark(context, "failed", messageOf(error));
    }
  }
}
