// Stdio servers of several habits, chosen by the first argument.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const habit = process.argv[2];
console.error(`started ${process.pid}`);

if (habit === "modern") {
  const { McpServer } = await import("@modelcontextprotocol/server");
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  const { z } = await import("zod");
  serveStdio(
    () => {
      const server = new McpServer({ name: "modern", version: "1.0.0" });
      server.registerTool("echo", { inputSchema: z.object({ text: z.string() }) }, async ({ text }, { mcpReq }) => {
        const params = { progressToken: mcpReq._meta?.progressToken, progress: 1, message: text };
        if (params.progressToken !== undefined) await mcpReq.notify({ method: "notifications/progress", params });
        return { content: [{ type: "text", text }] };
      });
      server.registerTool("hang", {}, ({ mcpReq }) => {
        console.error("hanging");
        return new Promise(() => mcpReq.signal.addEventListener("abort", () => console.error("cancelled")));
      });
      return server;
    },
    { legacy: "reject" },
  );
} else {
  console.log("A banner where only messages belong");
  if (habit === "broken") {
    console.error(`Cannot log in with ${process.env.SERVICE_TOKEN}`);
    process.exitCode = 3;
  }
  if (habit === "stubborn") {
    const helper = spawn(process.execPath, ["-e", "process.on('SIGTERM', () => {}); setInterval(() => {}, 1000)"]);
    console.error(`started ${helper.pid}`);
    process.on("SIGTERM", () => {});
  }
  const answer = (id, result) => console.log(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`);
  for await (const line of habit === "broken" ? [] : createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (method === "initialize") answer(id, '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}');
    else if (method === "ping") answer(id, "{}");
    else if (method === "tools/list") answer(id, '{"tools":[]}');
    else if (method === "tools/call" && params.name === "crash") process.exit(7);
    else if (method === "tools/call") answer(id, `{"content":[],"structuredContent":${line}}`);
    else if (method === "server/discover" && habit !== "silent") process.exit(1);
  }
}
