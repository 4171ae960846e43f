import type { Bridge } from "../bridge/bridge.ts";
import type { ServerPolicy } from "../bridge/policy.ts";
import type { RemoteServer } from "../bridge/remote-server.ts";
import { layered } from "./policies.ts";
import type { Server } from "./types.ts";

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
