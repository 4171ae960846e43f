// A protected server and its OAuth provider on two loopback ports. A test bends either through `quirks` and `routes`.
import { createHash, randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { listen } from "../support/http.ts";

export interface Seen {
  path: string;
  method: string;
  headers: Record<string, string>;
  /** From the query string, a form or JSON. */
  fields: Record<string, string>;
}

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  body?: object | string;
}

const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "*, authorization",
  "access-control-expose-headers": "*",
};

export async function startProvider() {
  const seen: Seen[] = [];
  const codes = new Map();
  const access = new Map<string, string>();
  const refresh = new Map<string, string>();
  const quirks = {
    resourceMetadata: {},
    metadata: {},
    client: {},
    tokens: {},
    callback: {},
    /** Paths that send no CORS headers. */
    closed: /^$/,
  };

  const issue = (scope = "") => {
    const tokens = { access_token: `at-${randomUUID()}`, refresh_token: `rt-${randomUUID()}` };
    access.set(tokens.access_token, scope);
    refresh.set(tokens.refresh_token, scope);
    return { body: { ...tokens, token_type: "Bearer", expires_in: 3600, scope, ...quirks.tokens } };
  };
  const challenge = (status: number, parameters: string) => ({
    status,
    headers: { "www-authenticate": `Bearer ${parameters}` },
  });

  const routes: Record<string, (request: Seen) => Answer | Promise<Answer>> = {
    "/mcp": ({ headers, fields }) => {
      const scope = access.get(headers.authorization?.slice("Bearer ".length));
      if (scope === undefined) return challenge(401, 'error="invalid_token"');
      const needed = /^needs-(.*)/.exec(fields.params?.name)?.[1];
      if (!needed || scope.split(" ").includes(needed)) return { body: {} };
      return challenge(403, `error="insufficient_scope", scope="${needed}"`);
    },
    "/.well-known/oauth-protected-resource/mcp": () => ({
      body: { resource: url, authorization_servers: [issuer], scopes_supported: ["read"], ...quirks.resourceMetadata },
    }),
    "/.well-known/oauth-authorization-server": () => ({ body: metadata() }),
    "/register": ({ fields }) => ({ status: 201, body: { ...fields, client_id: randomUUID(), ...quirks.client } }),
    "/authorize": ({ fields }) => {
      const code = `code-${randomUUID()}`;
      codes.set(code, fields);
      const answer = new URLSearchParams({ code, state: fields.state, ...quirks.callback });
      return { status: 302, headers: { location: `${fields.redirect_uri}?${answer}` } };
    },
    "/token": ({ fields }) => {
      const asked = codes.get(fields.code);
      const proof = createHash("sha256").update(fields.code_verifier ?? "");
      if (codes.delete(fields.code) && proof.digest("base64url") === asked.code_challenge) return issue(asked.scope);
      const scope = refresh.get(fields.refresh_token);
      return refresh.delete(fields.refresh_token) ? issue(scope) : { status: 400, body: { error: "invalid_grant" } };
    },
    "/revoke": () => ({}),
  };

  const handle = async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, "http://host");
    const cors = quirks.closed.test(path) ? {} : CORS;
    if (request.method === "OPTIONS") return response.writeHead(204, cors).end();
    const sent = await text(request);
    const fields = sent.startsWith("{")
      ? JSON.parse(sent)
      : Object.fromEntries(sent ? new URLSearchParams(sent) : searchParams);
    const entry = { path, method: request.method, headers: request.headers, fields };
    seen.push(entry);
    const { status = 200, headers, body = "" } = (await routes[path]?.(entry)) ?? { status: 404 };
    const type = typeof body === "string" ? "text/html" : "application/json";
    response.writeHead(status, { "content-type": type, ...cors, ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  };
  const hosts = [await listen(handle), await listen(handle)];
  const url = `${hosts[0].origin}/mcp`;
  const issuer = hosts[1].origin;
  const metadata = () => ({
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    registration_endpoint: `${issuer}/register`,
    revocation_endpoint: `${issuer}/revoke`,
    code_challenge_methods_supported: ["S256"],
    ...quirks.metadata,
  });

  return {
    url,
    origin: hosts[0].origin,
    issuer,
    quirks,
    routes,
    metadata,
    access,
    refresh,
    seen,
    at: (path: string) => seen.filter((request) => request.path === path),
    refreshes: () => seen.filter(({ fields }) => fields.grant_type === "refresh_token"),
    close: () => Promise.all(hosts.map((host) => host.close())),
  };
}

export type Provider = Awaited<ReturnType<typeof startProvider>>;
