// Tools as an MCP server, in either era of the protocol.
import { ProtocolError, Server, type ListToolsResult } from "@modelcontextprotocol/server";
import { messageOf } from "../base/errors.ts";
import type { CallToolResult } from "../base/protocol.ts";
import { VERSION } from "../base/version.ts";
import { failedResult } from "./results.ts";
import type { ServedTools, Toolbox } from "./toolbox.ts";

/** Progress keeps a client from giving up on a call that waits for a person. */
const HEARTBEAT_MS = 10_000;

/** A failure that the agent can act on is a result. */
export function toFailure(error: unknown): CallToolResult {
  if (error instanceof ProtocolError) throw error;
  return failedResult(messageOf(error));
}

export function createServer(tools: ServedTools): Server {
  const server = new Server({ name: "gangway", version: VERSION }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler("tools/list", async () => ({ tools: await tools.list() }) as ListToolsResult);
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    let progress = 0;
    const heartbeat = setInterval(() => {
      if (progressToken === undefined) return;
      progress++;
      mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress } }).catch(() => {});
    }, HEARTBEAT_MS);
    return tools
      .call(params.name, params.arguments ?? {}, mcpReq.signal)
      .catch(toFailure)
      .finally(() => clearInterval(heartbeat));
  });
  return server;
}

/** A server for a connection that lasts, and so can be told when the tools change. */
export function connectedServer(toolbox: Toolbox): Server {
  const server = createServer(toolbox);
  toolbox.listeners.add(() => void server.sendToolListChanged().catch(() => {}));
  return server;
}
