// A grant is for a definition, so it is used only while the list that gave the definition can be trusted.
import type { Connection } from "../mcp/connection.ts";
import type { ToolSource } from "./call.ts";
import { RemoteServer } from "./remote-server.ts";

/** A list is trusted this long whatever its `ttlMs`, so that bursts stay fast. */
const FLOOR_MS = 3000;

const confirming = new WeakMap<Connection, Promise<boolean>>();

async function fetchAgain(connection: Connection): Promise<boolean> {
  const list = connection.lists.tools;
  await list.running?.catch(() => {});
  if (list.isCurrent(FLOOR_MS)) return true;
  const { fetches } = list;
  await connection.refresh("tools");
  await connection.settled();
  // With no session, nothing is sent until a new one has listed its tools, and the call is then checked against those.
  const hasSession = connection.state.peek().status === "ready";
  return !hasSession || list.lastGoodFetch > fetches || list.isCurrent(FLOOR_MS);
}

/** Fetches a source's tools again if they may have changed unheard, and says whether they are now known. */
export function confirmTools(source: ToolSource): true | Promise<boolean> {
  if (!(source instanceof RemoteServer) || source.connection.lists.tools.isCurrent(FLOOR_MS)) return true;
  const { connection } = source;
  const shared = confirming.get(connection) ?? fetchAgain(connection).finally(() => confirming.delete(connection));
  confirming.set(connection, shared);
  return shared;
}
