// `serve --http`: who may connect, and to which page.
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { isIPv6, type AddressInfo } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { BridgeError, messageOf } from "../../base/errors.ts";
import { parseUrl } from "../../base/url.ts";
import { localRefusal, tokenMatches } from "../../host/local-guard.ts";
import { readPageUrl } from "../../base/page-url.ts";
import { Clients } from "./clients.ts";
import type { Pool } from "./pool.ts";

export interface HttpOptions {
  host: string;
  port: number;
  token?: string;
  /** What `/mcp` serves. With none, it offers the tools that open pages. */
  addresses: URL[];
}

const failure = (message: string): string =>
  JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32000, message } });

/** A server that others can reach has whatever names they give it, so its token guards it instead. */
function refusal(
  request: IncomingMessage,
  isPublic: boolean,
  token?: string,
): [status: number, message: string] | undefined {
  const { origin, host, authorization } = request.headers;
  const foreign = isPublic
    ? origin !== undefined && parseUrl(origin)?.host !== host && "Other sites may not call this."
    : localRefusal(request);
  if (foreign) return [403, foreign];
  if (token === undefined || tokenMatches(/^Bearer +(.+)/i.exec(authorization ?? "")?.[1], token)) return undefined;
  return [401, "Send the server's token as Authorization: Bearer TOKEN."];
}

function addressesFor({ pathname, searchParams }: URL, configured: URL[]): URL[] | undefined {
  if (pathname === "/" || /^\/mcp\/?$/.test(pathname)) return configured;
  if (!/^\/connect\/?$/.test(pathname)) return undefined;
  const pages = searchParams.getAll("url");
  if (pages.length !== 1)
    throw new BridgeError("bad-url", "Name one page: /connect?url=PAGE, with PAGE percent-encoded.");
  return pages.map(readPageUrl);
}

export async function serveOverHttp(
  pool: Pool,
  { host, port, token, addresses }: HttpOptions,
): Promise<{ url: string; close: () => void }> {
  const isPublic = pool.options.open.publicOnly === true;
  if (isPublic && !token) throw new BridgeError("bad-input", "A server that others can reach needs a token.");
  const clients = new Clients(pool);
  const fetch = async (request: Request): Promise<Response> => {
    const headers = { "content-type": "application/json" };
    let pages: URL[] | undefined;
    try {
      pages = addressesFor(new URL(request.url), addresses);
    } catch (error) {
      return new Response(failure(messageOf(error)), { status: 400, headers });
    }
    return pages
      ? clients.answer(request, pages)
      : new Response(failure("Use /mcp or /connect?url=PAGE."), { status: 404, headers });
  };
  const handle = toNodeHandler({ fetch });
  const server = createServer((request, response) => {
    const [status, message = ""] = refusal(request, isPublic, token) ?? [];
    if (status === undefined) return void handle(request, response);
    pool.options.log("refused", { status });
    response
      .writeHead(status, {
        "content-type": "application/json",
        ...(status === 401 && { "www-authenticate": "Bearer" }),
      })
      .end(failure(message));
  });
  await once(server.listen(port, host), "listening").catch((cause: unknown) => {
    throw new BridgeError(
      "network",
      `Cannot listen on port ${port}: ${messageOf(cause)}. Choose another, or 0 for any.`,
      { cause },
    );
  });
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}/mcp`,
    close() {
      clients.close();
      server.close().closeAllConnections();
    },
  };
}
