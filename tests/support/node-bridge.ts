// The bridge in the test's own process, on Node's platform.
import { serveJobs } from "../../src/base/worker-queue.ts";
import { Bridge } from "../../src/bridge/bridge.ts";
import { shapeResult } from "../../src/bridge/shaping/shape.ts";
import { nodePlatform } from "../../src/host/platform.ts";
import { runValidation } from "../../src/schema/validation-job.ts";
import { addGangwayTools } from "../../src/webmcp/gangway-tools.ts";
import { mockServer, type MockOptions } from "./mock-server.ts";

/** Threads need a bundle, so the workers' jobs run here. */
const inThisThread =
  (work) =>
  ({ onMessage }) => ({
    postMessage: serveJobs(work, (reply) => queueMicrotask(() => onMessage(structuredClone(reply)))),
    terminate() {},
  });

/** Connects a fresh bridge to a fresh mock server, as `mock`. Every call is allowed once unless `parts` says otherwise. */
export async function bridgeTo(options: MockOptions & { path?: string } = {}, parts = {}, serverOptions = {}) {
  const mock = await mockServer(options);
  const closing = new AbortController();
  const records = [];
  const bridge = new Bridge({
    platform: {
      ...nodePlatform(),
      workers: { validator: inThisThread(runValidation), shaping: inThisThread(shapeResult) },
    },
    signal: closing.signal,
    auditSink: { commit: async () => {}, append: (record) => records.push(record) },
    askConsent: async () => "once",
    onProblem: (message) => {
      throw new Error(message);
    },
    ...parts,
  });
  addGangwayTools(bridge);
  const server = bridge.addServer(mock.url + (options.path ?? ""), { alias: "mock", ...serverOptions });
  await server.connection.connect();
  async function close() {
    closing.abort();
    await mock.close();
  }
  return { bridge, server, mock, records, [Symbol.asyncDispose]: close };
}
