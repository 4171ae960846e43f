import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "@playwright/test";
import { build } from "esbuild";
import { parseJson } from "../../src/base/json.ts";
import { mockServer, tool } from "../support/mock-server.ts";

const TOKEN = "open-sesame-42";

for (const era of ["stateless", "session", "sse"] as const) {
  test(`plain Node signs in to a ${era} server, validates, calls and redacts, and then exits`, async () => {
    const outdir = test.info().outputPath();
    const entryPoints = { program: "tests/bridge/plain-node/program.ts", "job-worker": "src/host/job-worker.ts" };
    await build({ entryPoints, outdir, bundle: true, platform: "node", format: "esm", mainFields: ["module", "main"] });
    const run = (_args, { body }) => ({
      content: [
        { type: "text", text: `{"id":${/"id":(\d{20})/.exec(body)[1]},"email":"ann@example.com","by":"${TOKEN}"}` },
      ],
    });
    const mock = await mockServer({
      era,
      tools: [tool("order", { inputSchema: { type: "object", properties: { id: { type: "integer" } } }, run })],
      intercept: ({ request, response }) =>
        request.headers.authorization !== `Bearer ${TOKEN}` && response.writeHead(401).end(),
    });
    const running = promisify(execFile)(process.execPath, [`${outdir}/program.js`, mock.url], { env: { TOKEN } });
    const { stdout, stderr } = await running.finally(() => mock.close());

    expect(stderr).toBe("");
    expect(stdout).not.toMatch(/ann@|sesame/);
    expect(parseJson(stdout)).toMatchObject({
      statuses: ["needs-sign-in", "ready"],
      invalid: { isError: true, content: [{ text: expect.stringContaining("id must be integer") }] },
      result: { content: [{ text: '{"id":12345678901234567890,"email":"[redacted]","by":"••••••"}' }, {}] },
      records: [{ outcome: "refused" }, { outcome: "ok", decision: "always allowed" }],
    });
    expect(mock.calls()).toHaveLength(1);
  });
}
