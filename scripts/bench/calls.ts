// What a call costs through each interface, beside the same call with nothing in its way.
import type { Browser, Page } from "@playwright/test";
import { launch } from "../../src/cli/launcher/launch.ts";
import { attachAgent } from "../../tests/support/agent.ts";
import { openApp } from "../../tests/support/app.ts";
import { serveFolder } from "../../tests/support/http.ts";
import { openSite, serveSite } from "../../tests/support/library.ts";
import { samples, type Row } from "./report.ts";
import { benchServer } from "./servers.ts";
import { quiet } from "./stopwatch.ts";

const UNLIMITED = { rateLimit: { perSecond: 1e9 } };

type Case = [name: string, tool: string, calls: number];

const READ: Case = ["small read", "echo", 200];
const WRITE: Case = ["small write, recorded first", "store", 200];
const LARGE: Case[] = [
  ["0.5 MB read", "json_500k", 20],
  ["5 MB read", "json_5m", 4],
];

export async function benchCalls(browser: Browser, rounds: number): Promise<Row[]> {
  const taken = samples();
  const [server, closed] = [await benchServer(13), await benchServer(13, { cors: {} })];
  const [site, floorSite, host] = [
    await serveFolder("dist/web"),
    await serveFolder("scripts/bench/floor"),
    await serveSite(),
  ];
  const launcher = await launch({ port: 0, folder: "dist/web" });

  /** A batch is timed whole, so that work which is put off, such as writing the audit log, counts as well. */
  async function compare(
    name: string,
    [, tool, calls]: Case,
    ours: (tool: string, calls: number) => Promise<unknown>,
    bare: typeof ours,
  ) {
    for (let round = 0; round <= rounds; round++) {
      for (const [who, batch] of [
        ["ours", ours],
        ["floor", bare],
      ] as const) {
        await quiet(floorPage);
        const start = performance.now();
        await batch(tool, calls);
        if (round > 0) taken.add(who, name, (performance.now() - start) / calls);
      }
    }
  }

  const asAgent =
    (agent: Awaited<ReturnType<typeof attachAgent>>, prefix: string) => async (tool: string, calls: number) => {
      for (let n = 0; n < calls; n++) {
        const result = await agent.call(prefix + tool, { message: "ahoy" });
        if (result.isError) throw new Error(result.content[0].text);
      }
    };
  const inPage = (page: Page, call: string) => (tool: string, calls: number) =>
    page.evaluate(
      `(async (name, args) => { for (let n = 0; n < ${calls}; n++) if ((await ${call}).isError) throw new Error("refused"); })("${tool}", { message: "ahoy" })`,
    );

  async function grantedApp(url: string, serverUrl: string, policy = {}) {
    const page = await browser.newPage();
    const policies = JSON.stringify({ version: 1, value: { [serverUrl]: { ...UNLIMITED, ...policy } } });
    await page.addInitScript(`localStorage.setItem("gangway:policies", ${JSON.stringify(policies)})`);
    const app = await openApp(page, url);
    await app.connect(serverUrl);
    await app.allowAll();
    await app.tab("Tools");
    return asAgent(app.agent, "mock__");
  }

  const floorPage = await browser.newPage();
  try {
    await floorPage.goto(floorSite.url);
    await floorPage.fill("#address", server.url);
    await floorPage.click("#connect");
    await floorPage.waitForSelector("li");
    const floorAgent = await attachAgent(floorPage);
    await floorPage.evaluate(`Promise.all(allTools().map(({ name, description, inputSchema }) =>
      document.modelContext.registerTool({ name, description, inputSchema, execute: (args) => send("tools/call", { name, arguments: args }) })))`);
    const passthrough = asAgent(floorAgent, "");

    const direct = await grantedApp(site.url, server.url);
    for (const one of [READ, WRITE, ...LARGE]) await compare(`Agent: ${one[0]}`, one, direct, passthrough);
    const cached = await grantedApp(site.url, server.url, { cacheMs: 3_600_000 });
    await compare("Agent: small read, cached", READ, cached, passthrough);
    const redacted = await grantedApp(site.url, server.url, {
      redact: [{ key: "email" }, { pattern: "\\b\\d{16}\\b" }],
    });
    for (const one of [READ, ...LARGE]) await compare(`Agent: ${one[0]}, redacted`, one, redacted, passthrough);
    const relayed = await grantedApp(launcher.url, closed.url);
    for (const one of [READ, ...LARGE]) await compare(`Agent through the relay: ${one[0]}`, one, relayed, passthrough);

    const embedding = await browser.newPage();
    await openSite(embedding, host.origin);
    await embedding.evaluate(
      `(window.bridge = gangway.createBridge({ askConsent: () => "always", policy: ${JSON.stringify(UNLIMITED)} })).connect("${server.url}").then(() => {})`,
    );
    const [library, bareFetch] = [
      inPage(embedding, "bridge.call(`mock__${name}`, args)"),
      inPage(floorPage, 'send("tools/call", { name, arguments: args })'),
    ];
    for (const one of [READ, WRITE, ...LARGE]) await compare(`Library: ${one[0]}`, one, library, bareFetch);
    return taken.rows();
  } finally {
    await Promise.all(
      [...browser.contexts(), server, closed, site, floorSite, host, launcher].map((running) => running.close()),
    );
  }
}
