// Connects with a bearer token, calls and redacts, in a Node that has no flag and no test runner.
import { stringifyJson } from "../../../src/base/json.ts";
import { Bridge } from "../../../src/bridge/bridge.ts";
import { nodePlatform } from "../../../src/host/platform.ts";

const closing = new AbortController();
const records = [];
const bridge = new Bridge({
  platform: nodePlatform(),
  signal: closing.signal,
  auditSink: { commit: async () => {}, append: (record) => records.push(record) },
  askConsent: async () => "always",
  onProblem: console.error,
});
const server = bridge.addServer(process.argv[2], { alias: "shop", policy: { redact: [{ key: "email" }] } });
await server.connection.connect();
const statuses = [server.connection.state.value.status];
server.auth.setCredentials({ bearer: process.env.TOKEN });
await server.connection.settled();
statuses.push(server.connection.state.value.status);
const invalid = await bridge.call("shop__order", { id: true });
const result = await bridge.call("shop__order", { id: 12345678901234567890n });
console.log(stringifyJson({ statuses, invalid, result, records }));
closing.abort();
