// A desk as an MCP server, in either era of the protocol.
import { ProtocolError, ProtocolErrorCode, Server, type ListToolsResult } from "@modelcontextprotocol/server";
import { messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { CallToolResult, Tool } from "../../base/protocol.ts";
import { VERSION } from "../../base/version.ts";
import { checkArguments } from "../check-arguments.ts";
import { BROWSE_TOOLS, normalize } from "./browse-tools.ts";
import type { Desk } from "./desk.ts";
import { textResult, toMcpResult, toMcpTool } from "./results.ts";

/** Progress keeps a client from giving up on a call that waits for a person. */
const HEARTBEAT_MS = 10_000;

export interface ToolSource {
  list(): Promise<Tool[]>;
  call(name: string, args: JsonObject, signal: AbortSignal): Promise<CallToolResult>;
}

export function toolsOf(desk: Desk): ToolSource {
  const own = desk.browses ? BROWSE_TOOLS : [];
  return {
    async list() {
      const offers = await desk.list();
      return [
        ...own.map(({ name, description, inputSchema, annotations }) => ({
          name,
          description,
          inputSchema,
          annotations,
        })),
        ...offers.map(({ name, tool }) => toMcpTool(name, tool)),
      ];
    },
    async call(name, args, signal) {
      const ownTool = own.find((tool) => tool.name === name);
      if (ownTool) {
        await checkArguments(ownTool.inputSchema, normalize(args));
        return ownTool.run(desk, normalize(args), signal);
      }
      const offer = desk.known(name) ?? (await desk.list()).find((listed) => listed.name === name);
      if (!offer)
        throw new ProtocolError(
          ProtocolErrorCode.InvalidParams,
          `No page has a tool named ${name} now. List the tools again.`,
        );
      return toMcpResult(await desk.call(offer.page, offer.tool.name, args, signal));
    },
  };
}

/** A failure that the agent can act on is a result. */
export function toFailure(error: unknown): CallToolResult {
  if (error instanceof ProtocolError) throw error;
  return textResult(messageOf(error), true);
}

export function createServer(source: ToolSource): Server {
  const server = new Server({ name: "gangway", version: VERSION }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler("tools/list", async () => ({ tools: await source.list() }) as ListToolsResult);
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    let progress = 0;
    const beat = (): unknown =>
      progressToken !== undefined &&
      mcpReq
        .notify({ method: "notifications/progress", params: { progressToken, progress: ++progress } })
        .catch(() => {});
    const heartbeat = setInterval(beat, HEARTBEAT_MS);
    return source
      .call(params.name, params.arguments ?? {}, mcpReq.signal)
      .catch(toFailure)
      .finally(() => clearInterval(heartbeat));
  });
  return server;
}

/** For a connection that lasts, and so can be told of changes. */
export function connectedServer(desk: Desk): Server {
  const server = createServer(toolsOf(desk));
  desk.listeners.add(() => void server.sendToolListChanged().catch(() => {}));
  return server;
}
