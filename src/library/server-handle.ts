import type { Bridge } from "../bridge/bridge.ts";
import type { ServerPolicy } from "../bridge/policy.ts";
import type { RemoteServer } from "../bridge/remote-server.ts";
import type { Server } from "./types.ts";

/** A source's policy over the bridge's. Redaction rules add up, so that one can never drop the other's. */
export function layered(shared: ServerPolicy = {}, own: ServerPolicy = {}): ServerPolicy {
  return {
    ...shared,
    ...own,
    redact: [...(shared.redact ?? []), ...(own.redact ?? [])],
    enrich: { ...shared.enrich, ...own.enrich },
    tools: Object.fromEntries(
      Object.entries({ ...shared.tools, ...own.tools }).map(([name, policy]) => [
        name,
        shared.tools?.[name] && own.tools?.[name] ? layered(shared.tools[name], policy) : policy,
      ]),
    ),
  };
}

export function serverHandle(bridge: Bridge, server: RemoteServer, shared: ServerPolicy | undefined): Server {
  const { connection, auth } = server;
  return {
    url: server.id,
    get alias() {
      return server.alias.peek();
    },
    get status() {
      return connection.state.peek().status;
    },
    get tools() {
      return server.definitions.peek();
    },
    setPolicy: (policy) => (server.policy.value = layered(shared, policy)),
    signIn: () => auth.signIn(),
    signOut: () => auth.signOut(),
    disconnect: () => bridge.remove(server),
  };
}
