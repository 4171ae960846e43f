import { textOf } from "../support/agent.ts";
import { expect, test } from "../support/app.ts";
import { everythingServer, sdkServer } from "../support/real-servers.ts";

test("an agent lists and calls the tools of three real servers of three eras at once", async ({ app, own }) => {
  const [streamable, sse, modern] = await Promise.all([
    own(everythingServer("streamableHttp")),
    own(everythingServer("sse")),
    own(sdkServer()),
  ]);
  await app.connect(streamable.url);
  expect(textOf(await app.callAnd("Always allow", "everything__echo", { message: "one" }))).toBe("Echo: one");
  await app.connect(sse.url);
  expect(textOf(await app.callAnd("Always allow", "everything-2__echo", { message: "two" }))).toBe("Echo: two");
  await app.connect(modern.url);
  expect(textOf(await app.callAnd("Always allow", "modern__add", { a: 1, b: 2 }))).toBe("3");

  const together = await Promise.all([
    app.agent.call("everything__echo", { message: "a" }),
    app.agent.call("everything-2__echo", { message: "b" }),
    app.agent.call("modern__add", { a: 20, b: 22 }),
  ]);
  expect(together.map(textOf)).toEqual(["Echo: a", "Echo: b", "42"]);
  expect(app.agent.tools.get("modern__add").annotations).toMatchObject({
    readOnly: true,
    consequential: false,
    untrustedContent: true,
  });
  expect(app.agent.tools.get("modern__deploy").annotations).toMatchObject({
    readOnly: false,
    consequential: true,
    untrustedContent: true,
  });
  await expect(app.button(`Agents see ${app.agent.tools.size} tools`)).toBeVisible();
});

test("a denied or invalid call never reaches the server", async ({ app, own }) => {
  const server = await own(sdkServer());
  await app.connect(server.url);
  const denied = await app.callAnd("Deny", "modern__deploy", { region: "eu" });
  expect(denied).toMatchObject({ isError: true, _meta: { "gangway/error": "denied" } });
  const invalid = await app.agent.call("modern__add", { a: "1" });
  expect(textOf(invalid)).toContain("- b is required\n- a must be number");
  expect(server.calls).toEqual([]);

  expect(textOf(await app.callAnd("Allow once", "modern__deploy", { region: "Zürich" }))).toBe("Deployed to Zürich");
  expect(server.calls).toMatchObject([{ "mcp-name": "deploy", "mcp-param-region": "=?base64?WsO8cmljaA==?=" }]);
});

test("one click connects the demo server, which needs no network", async ({ app, page, site }) => {
  const elsewhere = [];
  page.on("request", (request) => request.url().startsWith(site.url) || elsewhere.push(request.url()));
  await app.button("Try the demo server").click();
  await app.callAnd("Allow once", "demo__book_berth", { berth: "A2", vessel: "Puffin" });
  const report = await app.callAnd("Allow once", "gangway__read_resource", {
    server: "demo",
    uri: "harbour://report.md",
  });
  expect(report.content[0].resource.text).toContain("| A2 | 12 m | Puffin |");
  const prompt = await app.callAnd("Allow once", "gangway__get_prompt", {
    server: "demo",
    name: "plan_arrival",
    arguments: { vessel: "Tern" },
  });
  expect(textOf(prompt)).toContain("Find a free berth for Tern");
  await app.choose("list_berths");
  await app.button("Run").click();
  await expect(app.result).toContainText("Puffin");
  expect(elsewhere).toEqual([]);
});
