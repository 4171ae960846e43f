// MCP 2026 has no sessions, so over HTTP nothing tells two like clients apart. As its specification advises,
// the state is then named by a handle that each result gives and later calls carry.
// https://modelcontextprotocol.io/specification/2026-07-28/server/tools#stateful-tools
import { randomUUID } from "node:crypto";
import { BridgeError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Desk } from "./desk.ts";
import { toFailure, toolsOf, type ToolSource } from "./mcp-server.ts";
import { withNote } from "./results.ts";

const HANDLE = "gangway_page";

const PROPERTY = {
  type: "string",
  description: "From an earlier result, to go on with that page as it is now. Leave it out to start on a fresh page.",
};

export interface HandleStore {
  /** The desk that is listed. Nobody has called it, so it holds nobody's state. */
  spare(): Desk;
  /** Makes the spare desk one caller's own. */
  claimSpare(handle: string): Desk;
  find(handle: string): Desk | undefined;
}

export function toolsByHandle(store: HandleStore): ToolSource {
  return {
    async list() {
      return (await toolsOf(store.spare()).list()).map(({ inputSchema, ...tool }) => ({
        ...tool,
        inputSchema: { ...inputSchema, properties: { ...(inputSchema.properties as JsonObject), [HANDLE]: PROPERTY } },
      }));
    },
    async call(name, { [HANDLE]: given, ...args }, signal) {
      const handle = typeof given === "string" && given !== "" ? given : randomUUID();
      const desk = handle === given ? store.find(handle) : store.claimSpare(handle);
      if (!desk)
        throw new BridgeError(
          "session-lost",
          `That ${HANDLE} has expired, and its state was lost. Call again without it.`,
        );
      const result = await toolsOf(desk).call(name, args, signal).catch(toFailure);
      return handle === given
        ? result
        : withNote(
            result,
            `This call ran on a fresh page. To go on with it, pass "${HANDLE}": "${handle}" in your next calls.`,
          );
    },
  };
}
