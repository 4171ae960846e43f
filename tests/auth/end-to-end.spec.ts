import { launch } from "../../src/cli/launcher/launch.ts";
import { textOf } from "../support/agent.ts";
import { expect, expectAccessible, openApp, test } from "../support/app.ts";
import { CORS, sendJson, text, tool } from "../support/mock-server.ts";
import { guardedServer } from "./oidc.ts";
import { startProvider } from "./provider.ts";

test("signs in at a real OpenID provider, refreshes, steps up for an agent's call, and signs out", async ({
  page,
  own,
}) => {
  const server = await own(guardedServer());
  const app = await openApp(page, (await own(launch({ port: 0, folder: "dist/web" }))).url);
  const signIn = async (place = page) => {
    const pressing = place.getByRole("button", { name: "Sign in" }).click();
    const [popup] = await Promise.all([page.context().waitForEvent("page"), pressing]);
    await Promise.all([popup.waitForEvent("close"), popup.getByRole("button").click({ noWaitAfter: true })]);
  };
  await app.submit(server.url);
  await app.button("Sign in").waitFor();
  await expectAccessible(page);
  await signIn();
  expect(textOf(await app.callAnd("Always allow", "notes__read_note"))).toBe("read_note ran");

  await server.calls[0].destroy();
  const replies = await Promise.all([1, 2, 3].map(() => app.agent.call("notes__read_note")));
  expect(replies.map(textOf)).toEqual(Array(3).fill("read_note ran"));
  expect(server.grants).toEqual(["authorization_code", "refresh_token"]);

  const writing = app.callAnd("Allow once", "notes__write_note");
  await expect(app.dialog).toContainText('needs the scope "notes:write"');
  await signIn(app.dialog);
  expect(textOf(await writing)).toBe("write_note ran");
  expect(server.calls).toHaveLength(5);
  const token = server.calls.at(-1);
  expect(token.scopes).toEqual(new Set(["notes:read", "notes:write"]));

  await app.tab("Server");
  await app.button("Sign out").click();
  await app.sees("notes__read_note", false);
  await expect(app.button("Sign in")).toBeVisible();
  await expect.poll(() => server.provider.AccessToken.find(token.jti)).toBeUndefined();
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(token.jti);
});

test("on a static host with popups blocked, a typed client signs in by redirect", async ({ app, page, site, own }) => {
  const client = {
    client_id: "typed",
    token_endpoint_auth_method: "none",
    redirect_uris: [`${site.url}callback.html`],
  };
  const server = await own(guardedServer([client]));
  await app.submit(server.url);
  await page.evaluate(() => (window.open = () => null));
  await app.button("Sign in").click();
  await expect(page.getByRole("alert")).toContainText("type a client ID");
  await expectAccessible(page);
  await page.getByLabel("Client ID").fill("typed");
  await app.button("Save settings").click();
  await app.button("Sign in").click();
  await app.button("Allow").click();
  await expect(page.getByRole("option", { name: "read_note" })).toBeVisible();
  expect(server.grants).toEqual(["authorization_code"]);
});

test("a pasted key connects, and a result that echoes it is masked", async ({ app, page, mock }) => {
  const key = "key-0123456789";
  const server = await mock({
    name: "keyed",
    tools: [tool("whoami", { run: () => text(`You are ${key}`) })],
    intercept: ({ request, response }) =>
      request.method !== "OPTIONS" && request.headers["x-api-key"] !== key && sendJson(response, {}, 401),
  });
  await app.submit(server.url);
  await page.getByText("Token, API key or password").click();
  await page.getByLabel("Kind").selectOption("apiKey");
  await page.getByLabel("API key", { exact: true }).fill(` ${key} `);
  await app.button("Save credentials").click();
  expect(textOf(await app.callAnd("Allow once", "keyed__whoami"))).toBe("You are ••••••");
});

test("a key's header that CORS does not allow is named in the fix", async ({ app, page, mock }) => {
  const server = await mock({
    cors: { ...CORS, "access-control-allow-headers": "content-type, mcp-method, mcp-protocol-version" },
    intercept: ({ request, response }) => request.method !== "OPTIONS" && sendJson(response, {}, 401),
  });
  await app.submit(server.url);
  await page.getByText("Token, API key or password").click();
  await page.getByLabel("Kind").selectOption("apiKey");
  await page.getByLabel("API key", { exact: true }).fill("key-0123456789");
  await app.button("Save credentials").click();
  await expect(page.getByText(/Access-Control-Allow-Headers: .*, x-api-key/)).toBeVisible();
});

test("a 401 without CORS headers leads to sign-in, and then to the tools", async ({ app, page, mock, own }) => {
  const provider = await own(startProvider());
  const server = await mock({
    intercept({ request, response }) {
      if (request.url.startsWith("/.well-known/"))
        return sendJson(response, { authorization_servers: [provider.issuer] });
      if (request.method === "OPTIONS" || provider.access.has(request.headers.authorization?.split(" ")[1]))
        return false;
      response.removeHeader("access-control-allow-origin");
      return response.writeHead(401).end();
    },
  });
  await app.submit(server.url);
  await app.button("Sign in").click();
  await expect(page.getByRole("option", { name: "read" })).toBeVisible();
});
