// Servers that others wrote, or that run on the official SDK.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { freePort, listen } from "./http.ts";
import { CORS, text } from "./mock-server.ts";

export async function everythingServer(transport: "streamableHttp" | "sse", port?: number) {
  port ??= await freePort();
  const entry = "node_modules/@modelcontextprotocol/server-everything/dist/index.js";
  // Its get-env tool shows the environment, so it gets none of ours.
  const child = spawn(process.execPath, [entry, transport], { env: { PORT: String(port) } });
  await new Promise<void>((resolve, reject) => {
    for (const output of [child.stdout, child.stderr])
      output.on("data", (chunk) => String(chunk).includes(`port ${port}`) && resolve());
    child.once("exit", (code) => reject(new Error(`server-everything exited with ${code}`)));
  });
  const exited = once(child, "exit");
  const close = () => {
    child.kill("SIGKILL");
    return exited;
  };
  return { url: `http://127.0.0.1:${port}/${transport === "sse" ? "sse" : "mcp"}`, port, close };
}

function addSampleTools(server: McpServer) {
  const add = {
    description: "Adds two numbers.",
    inputSchema: z.object({ a: z.number(), b: z.number() }),
    annotations: { readOnlyHint: true },
  };
  server.registerTool("add", add, ({ a, b }) => text(String(a + b)) as never);
  const region = z.string().meta({ "x-mcp-header": "Region" });
  server.registerTool(
    "deploy",
    { description: "Deploys to a region.", inputSchema: z.object({ region }) },
    (args) => text(`Deployed to ${args.region}`) as never,
  );
}

/** A server on the official SDK that speaks only 2026-07-28. `calls` holds the headers of each tool call. */
export async function sdkServer(setUp: (server: McpServer) => void = addSampleTools) {
  const handler = createMcpHandler(
    () => {
      const server = new McpServer({ name: "modern", version: "1.0.0" });
      setUp(server);
      return server;
    },
    { legacy: "reject" },
  );
  const serve = toNodeHandler(handler);
  const calls = [];
  const host = await listen((request, response) => {
    for (const [header, value] of Object.entries(CORS)) response.setHeader(header, value);
    if (request.headers["mcp-method"] === "tools/call") calls.push(request.headers);
    if (request.method === "OPTIONS") response.writeHead(204).end();
    else void serve(request, response);
  });
  return { url: `${host.origin}/mcp`, calls, handler, close: host.close };
}
