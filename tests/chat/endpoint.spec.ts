import { readAddress, readWindow } from "../../src/chat/endpoint/http.ts";
import { endpointModel } from "../../src/chat/endpoint/model.ts";
import { expect, expectAccessible, test } from "../support/app.ts";
import { openStream } from "../support/mock-server.ts";
import { everythingServer } from "../support/real-servers.ts";
import { chooseEndpoint, openChat, storedTurns } from "./chat-page.ts";
import { chunk, mockEndpoint, refuses, says, streams, uses } from "./mock-endpoint.ts";

test("native tool calls on server-everything: several steps, repair and denial", async ({ app, own, page }) => {
  const endpoint = await own(mockEndpoint());
  await app.connect((await own(everythingServer("streamableHttp"))).url);
  const chat = await chooseEndpoint(page, endpoint);
  await expect(page.getByText(`Messages go to 127.0.0.1:${endpoint.port} · tiny`)).toBeVisible();
  const named = (tool) => app.agent.names().find((name) => name.endsWith(`__${tool}`));
  await expect.poll(() => named("get-sum") && named("echo")).toBeTruthy();
  const [sum, echo] = [named("get-sum"), named("echo")];
  endpoint.will(
    uses(sum, '{"a": 2,'),
    uses(sum, { a: 2 }),
    uses(sum, { a: 2, b: 3 }),
    uses(echo, { message: "5" }),
    says("It is 5."),
  );
  await chat.say("add 2 and 3");
  await chat.button("Allow once").click();
  await expect(app.dialog).toContainText("echo");
  await chat.button("Deny").click();
  await expect(chat.log).toContainText("It is 5.");
  await expect(chat.cards).toHaveText([/invalid arguments/, /invalid arguments/, /done/, /denied/]);

  const [first, last] = [endpoint.received[0], endpoint.received.at(-1)];
  expect(first.tools.find((each) => each.function.name === sum).function.parameters.required).toEqual(["a", "b"]);
  expect(last.tools).toBeUndefined();
  expect(last.messages[7]).toMatchObject({ role: "tool", tool_call_id: last.messages[6].tool_calls[0].id });
  expect(last.messages[7].content).toContain("The sum of 2 and 3 is 5");
});

test("Stop closes the request", async ({ app, own }) => {
  const endpoint = await own(mockEndpoint());
  let closed = false;
  endpoint.will((response) =>
    openStream(response)
      .once("close", () => (closed = true))
      .write(chunk({ content: "So far" })),
  );
  const chat = await chooseEndpoint(app.page, endpoint);
  await chat.say("hello");
  await expect(chat.log).toContainText("So far");
  await chat.button("Stop").click();
  await expect(chat.log).toContainText("Stopped.");
  await expect.poll(() => closed).toBe(true);
});

test("the key stays in the tab unless remembered, and goes to no other endpoint", async ({ app, own }) => {
  const { page } = app;
  const [endpoint, other] = [await own(mockEndpoint()), await own(mockEndpoint())];
  const onDisk = () => page.evaluate(() => JSON.stringify(localStorage));
  endpoint.will(refuses(401, "Wrong key sk-secret"));
  const chat = await chooseEndpoint(page, endpoint, { key: " Bearer sk-secret " });
  await expect(app.dialog).toHaveCount(0);
  await openChat(page);
  await chat.say("hello");
  await expect(chat.log).toContainText(/401: Wrong key ••••••\s*Check the API key/);
  expect(endpoint.received[0].headers.authorization).toBe("Bearer sk-secret");
  expect((await onDisk()) + (await storedTurns(page))).not.toContain("sk-secret");

  await chooseEndpoint(page, endpoint, { key: "sk-secret", remember: true });
  await expect.poll(onDisk).toContain("sk-secret");
  other.will(says("Hi."));
  await chooseEndpoint(page, other);
  await chat.button("Retry").click();
  await expect(chat.log).toContainText("Hi.");
  expect(other.received[0].headers.authorization).toBeUndefined();
  expect(await onDisk()).not.toContain("sk-secret");
});

test("among several models the person chooses, and can go back to the built-in one", async ({ app, own, page }) => {
  const chat = await chooseEndpoint(page, await own(mockEndpoint(["small", "large"])));
  await expect(app.dialog).toContainText("Choose one of its models");
  await expectAccessible(page);
  await chat.button("large").click();
  await chat.button("Use this endpoint").click();
  await page.getByRole("button", { name: /Messages go to .* large/ }).click();
  await chat.button("Use the built-in model").click();
  await openChat(page);
  await expect(page.getByTitle("Change the model")).toContainText("Built-in model");
});

async function ask(endpoint, earlier = []) {
  const model = endpointModel(fetch, { url: `${endpoint.origin}/v1`, key: "", model: "tiny", contextTokens: 8000 });
  const turn = { request: { text: "hello", attachments: [] }, steps: [] };
  return model({ earlier, turn, tools: [] }, { signal: new AbortController().signal, onText() {}, onCut() {} });
}

const whole = (id, name, args) => ({ index: 0, id, function: { name, arguments: args } });

test("calls are read as different servers send them", async ({ own }) => {
  const endpoint = await own(mockEndpoint());
  const tool_calls = [whole("a", "s__a", { n: 1 }), whole("b", "search_tools", '{"query":"x"}')];
  endpoint.will(streams(chunk({ tool_calls }), "data: [DONE]\n\n"));
  endpoint.will((response) =>
    response.end(JSON.stringify({ choices: [{ message: { tool_calls }, finish_reason: "stop" }] })),
  );
  const actions = [
    { kind: "call", name: "s__a", args: '{"n":1}' },
    { kind: "search", query: "x" },
  ];
  expect([await ask(endpoint), await ask(endpoint)]).toEqual([actions, actions]);
});

for (const [what, reply, message] of [
  ["a cut stream", streams(chunk({ tool_calls: [whole("a", "s__a", "")] })), /broke off/],
  ["a reply out of room", streams(chunk({ tool_calls: [whole("a", "s__a", "")] }, "length")), /ran out of room/],
  ["an error in the stream", streams('data: {"error":{"message":"GPU lost"}}\n\n'), /GPU lost/],
  ["a web page", (response) => response.end("<html>"), /not a chat completion/],
  ["a redirect", (response) => response.writeHead(307, { location: "/v1/models" }).end(), /does not redirect/],
] as const) {
  test(`${what} is an error, and calls nothing`, async ({ own }) => {
    await expect(ask(await own(mockEndpoint([], reply)))).rejects.toThrow(message);
  });
}

test("a prompt that the endpoint finds too large is sent again, smaller", async ({ own }) => {
  const endpoint = await own(mockEndpoint());
  endpoint.will(refuses(400, "the request exceeds the available context size"), says("Fine."));
  await ask(endpoint, [{ request: { text: "word ".repeat(20_000), attachments: [] }, steps: [] }]);
  const [first, second] = endpoint.received.map(({ messages }) => JSON.stringify(messages).length);
  expect(second).toBeLessThan(first * 0.7);
  expect(endpoint.received[1].messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
});

test("settings are read as people type them", () => {
  for (const typed of [
    "11434",
    "localhost:11434",
    "http://localhost:11434/v1/",
    "localhost:11434/v1/chat/completions",
    "http://0.0.0.0:11434/api/chat",
  ]) {
    expect(readAddress(typed, "").url).toBe("http://localhost:11434/v1");
  }
  expect(readAddress("example.com/api/v1", '"k"')).toEqual({ url: "https://example.com/api/v1", key: "k" });
  expect(() => readAddress("http://example.com", "k")).toThrow(/unencrypted/);
  expect(() => readAddress("example.com?key=k", "")).toThrow(/API key field/);
  expect(["8192", " 32,768 ", "128k"].map(readWindow)).toEqual([8192, 32_768, 128_000]);
  for (const typed of ["", "lots", "12"]) expect(() => readWindow(typed)).toThrow(/number of tokens/);
});
