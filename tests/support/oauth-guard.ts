import type { Provider } from "../auth/provider.ts";
import type { Exchange } from "./mock-server.ts";

/** An `intercept` by which a mock server takes only this provider's tokens. */
export const guardWithOAuth =
  (provider: Provider, scheme = "http") =>
  ({ request, response }: Exchange) => {
    if (request.url.startsWith("/.well-known/")) {
      const resource = `${scheme}://${request.headers.host ?? String(request.headers[":authority"])}/mcp`;
      return response
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify({ resource, authorization_servers: [provider.issuer] }));
    }
    return (
      request.method !== "OPTIONS" &&
      !provider.access.has(request.headers.authorization?.slice(7)) &&
      response.writeHead(401, { "www-authenticate": "Bearer" }).end()
    );
  };
