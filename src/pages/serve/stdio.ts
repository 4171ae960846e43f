import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Desk } from "./desk.ts";
import { connectedServer } from "./mcp-server.ts";

export function serveOverStdio(desk: Desk): void {
  serveStdio(() => connectedServer(desk));
}
