// A real OpenID provider, and a server on the official SDK that takes only its tokens.
import { generateKeyPairSync } from "node:crypto";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import OidcProvider from "oidc-provider";
import { listen } from "../support/http.ts";
import { CORS, text } from "../support/mock-server.ts";

const SCOPES = { read_note: "notes:read", write_note: "notes:write" };

/** The provider's own pages load a web font, so these stand in: one button that logs in and grants what is asked. */
async function interact(provider, visitor, request, response) {
  const { params, grantId } = await provider.interactionDetails(request, response);
  if (request.method === "GET") {
    const headers = { "content-type": "text/html", "cross-origin-opener-policy": "same-origin" };
    return response.writeHead(200, headers).end('<form method="post"><button>Allow</button></form>');
  }
  const accountId = visitor.name;
  visitor.asked.push(params);
  const earlier = grantId && (await provider.Grant.find(grantId));
  const grant =
    earlier?.accountId === accountId ? earlier : new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope("offline_access openid");
  grant.addResourceScope(params.resource, params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

/** The provider registers clients, but not for browsers: that endpoint has no CORS. */
export async function guardedServer(clients = [], { openid = false } = {}) {
  /** Who is at the provider's page, and the parameters of each request that they allowed. */
  const visitor = { name: "someone", asked: [] };
  const mcp = toNodeHandler(
    createMcpHandler(() => {
      const server = new McpServer({ name: "notes", version: "1.0.0" });
      for (const name of Object.keys(SCOPES)) server.registerTool(name, {}, () => text(`${name} ran`));
      return server;
    }),
  );
  /** The token of each tool call that was let through. */
  const calls = [];
  const resource = await listen(async (request, response) => {
    for (const [header, value] of Object.entries(CORS)) response.setHeader(header, value);
    if (request.method === "OPTIONS") return response.writeHead(204).end();
    if (request.url.startsWith("/.well-known/")) {
      return response.end(JSON.stringify({ resource: url, authorization_servers: [login.origin] }));
    }
    const token = await provider.AccessToken.find(request.headers.authorization?.slice("Bearer ".length));
    const scope = SCOPES[request.headers["mcp-name"]] ?? SCOPES.read_note;
    const refuse = (status: number, error: string) =>
      response
        .writeHead(status, {
          "www-authenticate": `Bearer error="${error}", scope="${openid ? "openid " : ""}${scope}"`,
        })
        .end();
    if (token?.aud !== url) return refuse(401, "invalid_token");
    if (!token.scopes.has(scope)) return refuse(403, "insufficient_scope");
    if (request.headers["mcp-method"] === "tools/call") calls.push(token);
    await mcp(request, response);
  });
  const url = `${resource.origin}/mcp`;

  const login = await listen((request, response) =>
    request.url.startsWith("/interaction/")
      ? interact(provider, visitor, request, response)
      : serveProvider(request, response),
  );
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const provider = new OidcProvider(login.origin, {
    clients,
    jwks: { keys: [key] },
    cookies: { keys: ["for tests"] },
    clientBasedCORS: () => true,
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: { AccessToken: 600, RefreshToken: 600, Grant: 600, Session: 600, Interaction: 600 },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      revocation: { enabled: true, allowedPolicy: (_context, client, token) => token.clientId === client.clientId },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: Object.values(SCOPES).join(" "), audience: url }) },
    },
  });
  const serveProvider = provider.callback();
  const grants: string[] = [];
  provider.on("grant.success", ({ oidc }) => grants.push(oidc.params.grant_type));

  return { url, calls, grants, provider, visitor, close: () => Promise.all([resource.close(), login.close()]) };
}
