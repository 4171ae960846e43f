// The shop's MCP server and its page, on one loopback port: `npm run example`.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import sirv from "sirv";
import { z } from "zod";
import { localRefusal } from "../../src/host/local-guard.ts";

const products = [
  { name: "rope", price: 24 },
  { name: "lantern", price: 58 },
  { name: "compass", price: 112 },
];

function shop(): McpServer {
  const server = new McpServer({ name: "shop", version: "1.0.0" });
  server.registerTool(
    "list_products",
    { description: "Lists what is for sale.", annotations: { readOnlyHint: true } },
    () => ({
      content: [{ type: "text", text: JSON.stringify({ products }) }],
      structuredContent: { products },
    }),
  );
  const inputSchema = z.object({ product: z.enum(products.map(({ name }) => name)), address: z.string() });
  server.registerTool(
    "checkout",
    { description: "Buys a product with the card on file.", inputSchema },
    ({ product, address }) => ({
      content: [
        { type: "text", text: `One ${product} is on its way to ${address}. Paid with card 4242 4242 4242 4242.` },
      ],
    }),
  );
  return server;
}

const mcp = toNodeHandler(createMcpHandler(shop));
const page = sirv("examples/shop", { dev: true });
const built = sirv("dist", { dev: true });

const server = createServer((request, response) => {
  const refusal = localRefusal(request);
  response.setHeader("content-security-policy", "default-src 'self'; img-src 'self' data:");
  if (refusal) response.writeHead(403).end(refusal);
  else if (request.url === "/mcp") void mcp(request, response);
  else (request.url?.startsWith("/lib/") ? built : page)(request, response);
});
server.listen(Number(process.env.PORT ?? 6281), "127.0.0.1", () =>
  console.log(`http://localhost:${(server.address() as AddressInfo).port}/`),
);
