// Plants secrets of every kind, sends them by every caller, and looks for them in every store, export and log.
import fc from "fast-check";
import { saveAs, STRING } from "../bench/helpers.ts";
import { chooseEndpoint } from "../chat/chat-page.ts";
import { mockEndpoint, says, uses } from "../chat/mock-endpoint.ts";
import { textOf } from "../support/agent.ts";
import { expect, test } from "../support/app.ts";
import { text, tool } from "../support/mock-server.ts";
import { everythingStored } from "../support/stores.ts";

const HIDDEN = { type: "string", writeOnly: true };

/** Each way to make an argument a secret: its schema, and a value that holds the secret. */
const KINDS = {
  password: [STRING, (secret) => secret],
  phrase: [{ type: "string", format: "password" }, (secret) => secret],
  env: [{ type: "object", additionalProperties: HIDDEN }, (secret) => ({ HOME: secret })],
  labels: [{ type: "object", patternProperties: { "^x": { $ref: "#/$defs/Hidden" } } }, (secret) => ({ x1: secret })],
  pair: [{ type: "array", prefixItems: [STRING], items: HIDDEN }, (secret) => ["open", secret]],
  either: [{ anyOf: [{ type: "null" }, HIDDEN] }, (secret) => secret],
  headers: [{ type: "array" }, (secret) => [{ name: "Authorization", value: secret }]],
  body: [STRING, (secret) => JSON.stringify({ user: { apiKey: secret } })],
  link: [STRING, (secret) => `https://a.example/file?access_token=${encodeURIComponent(secret)}`],
  mirrored: [{ ...HIDDEN, "x-mcp-header": "Mirror" }, (secret) => secret],
};
const inputSchema = {
  type: "object",
  properties: {
    ...Object.fromEntries(Object.entries(KINDS).map(([name, [schema]]) => [name, schema])),
    pin: { type: "integer", writeOnly: true },
    plain: STRING,
  },
  $defs: { Hidden: HIDDEN },
};

/** Every secret starts with its kind and `Q7`, which no way of escaping changes. */
const secretsOf = (...kinds: string[]) =>
  fc.record(
    Object.fromEntries(
      kinds.map((kind) => [kind, fc.stringMatching(/^[a-z"\\ &=é]{2,9}$/).map((rest) => `${kind}Q7${rest}z`)]),
    ),
  );
const LEAK = /[a-z]+Q7|(?<![\d.])73914\d(?!\d)/g;
const argumentsArbitrary = fc.tuple(secretsOf(...Object.keys(KINDS)), fc.nat(9)).map(([secrets, digit]) => ({
  ...Object.fromEntries(Object.entries(KINDS).map(([name, [, place]]) => [name, place(secrets[name])])),
  pin: 739140 + digit,
  plain: "stays visible",
}));

for (const seed of [1, 2]) {
  test(`no planted secret is stored, exported or logged (seed ${seed})`, async ({ app, mock, own, page }) => {
    const [byAgent, byPerson, byChat] = fc.sample(argumentsArbitrary, { seed, numRuns: 3 });
    const run = (args, { request }) => {
      const data = { echo: args, issued: { refresh_token: "issuedQ7" } };
      const prose = `Got ${args.password} and ${args.pin} at ${request.url} (${request.headers["x-path"]}) from ${request.headers.authorization}`;
      return { content: [...text(data).content, ...text(prose).content], structuredContent: data };
    };
    const server = await mock({
      tools: [tool("login", { inputSchema, run })],
      intercept: ({ request }) => {
        request.headers["x-path"] = request.url;
        request.url = request.url.replace(/^\/sk-[^/]+/, "");
      },
    });
    const address = `${server.origin}/sk-live-pathQ7eC39HqLyjW/mcp?app_key=queryQ7abc`;
    const endpoint = await own(mockEndpoint());
    const mirrored = [];
    page.on("console", (message) =>
      mirrored.push(
        message
          .args()
          .at(-1)
          ?.jsonValue()
          .catch(() => ""),
      ),
    );

    await app.button("Import a server list").first().click();
    await page
      .getByLabel("Server list")
      .fill(JSON.stringify({ mock: { url: address, headers: { Authorization: "Bearer bearerQ7abc" } } }));
    await app.button("Import").click();
    await app.sees("mock__login");
    const chat = await chooseEndpoint(page, endpoint);
    await app.button("Wire log").click();
    await page.getByLabel("Mirror to console").check();

    endpoint.will(uses("mock__login", byChat), says(`I used ${byChat.password}.`));
    await chat.say(`Log in with ${byChat.password}`);
    await app.button("Always allow").click();
    await chat.finished();
    expect(textOf(await app.agent.call("mock__login", byAgent))).not.toMatch(/bearerQ7|queryQ7|pathQ7/);
    await app.tab("Tools");
    await app.choose("login");
    await app.button("JSON").click();
    await page.getByLabel("Whole value as JSON").fill(JSON.stringify(byPerson));
    await app.button("Run").click();
    await saveAs(app, "mine");
    expect(server.calls().map((call) => call.arguments)).toEqual([byChat, byAgent, byPerson]);

    const places = { wire: await app.download("Export messages") };
    await app.button("Saved calls").click();
    places["saved calls"] = await app.download("Export");
    await page.keyboard.press("Escape");
    await app.tab("Activity");
    places["audit"] = await app.download("Export JSONL");
    places["csv"] = await app.download("Export CSV");
    await app.tab("Server");
    await app.button("Check server").click();
    places["report"] = await app.download("Export Markdown");
    await app.button("Export the server list").click();
    places["server list"] = await app.download("Download");
    places["console"] = JSON.stringify(await Promise.all(mirrored));
    for (const [name, stored] of Object.entries(await everythingStored(page))) {
      // Credentials have their own store, and a server is known by its address.
      const isByAddress = /^gangway(?::servers|:server-names|:chat-sign-ins|:place|:policies|-grants|-lists)$/.test(
        name,
      );
      if (!name.startsWith("gangway.auth")) places[name] = isByAddress ? stored.replaceAll(address, "") : stored;
    }

    for (const name of [
      "wire",
      "saved calls",
      "audit",
      "csv",
      "console",
      "gangway-work",
      "gangway-audit",
      "gangway-chat",
    ])
      expect(places[name], name).toContain("stays visible");
    const leaks = Object.entries(places).flatMap(
      ([name, kept]) => kept.match(LEAK)?.map((leak) => `${name}: ${leak}`) ?? [],
    );
    expect([...new Set(leaks)]).toEqual([]);
  });
}
