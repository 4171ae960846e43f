import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { connectedServer } from "./mcp-server.ts";
import type { Toolbox } from "./toolbox.ts";

export function serveOverStdio(toolbox: Toolbox): void {
  serveStdio(() => connectedServer(toolbox));
}
