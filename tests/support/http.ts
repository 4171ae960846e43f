import { readFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

/** An HTTP server on loopback. Port 0 picks a free one. */
export async function listen(handler: RequestListener, port = 0) {
  const server = createServer(handler);
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(port, "127.0.0.1", resolve));
  const address = server.address() as AddressInfo;
  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      server.closeAllConnections();
    });
  return { server, port: address.port, origin: `http://127.0.0.1:${address.port}`, close };
}

export async function freePort() {
  const { port, close } = await listen(() => {});
  await close();
  return port;
}

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".json": "application/json",
  ".svg": "image/svg+xml",
};

/** A plain static host that serves a folder under a sub-path. */
export async function serveFolder(folder: string, { base = "/some/where/", headers = {} } = {}) {
  const host = await listen(async (request, response) => {
    const { pathname } = new URL(request.url, "http://host");
    const file = join(folder, pathname.slice(base.length), pathname.endsWith("/") ? "index.html" : "");
    const body = pathname.startsWith(base) ? await readFile(file).catch(() => undefined) : undefined;
    if (body) response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "text/plain", ...headers }).end(body);
    else response.writeHead(404).end("Not found");
  });
  return { ...host, url: host.origin + base };
}
