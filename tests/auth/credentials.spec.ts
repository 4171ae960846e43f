import AxeBuilder from "@axe-core/playwright";
import { call, expect, openHarness, press, test } from "./fixture.ts";

test("each kind of credential reaches the server as a header, until sign-out", async ({ page, site, provider }) => {
  provider.routes["/mcp"] = () => ({});
  await openHarness(page, site.url, { server: provider.url });
  await page.getByText("Token, API key or password").click();
  const sentAfterSaving = async () => {
    await press(page, "Save credentials");
    await call(page);
    return provider.at("/mcp").at(-1).headers;
  };

  await page.getByLabel("Token", { exact: true }).fill("  Bearer abc.def-123 ");
  expect((await sentAfterSaving()).authorization).toBe("Bearer abc.def-123");

  await page.getByLabel("Kind").selectOption("basic");
  await page.getByLabel("User name", { exact: true }).fill("zoë");
  await page.getByLabel("Password", { exact: true }).fill("pä:ss 密码");
  expect((await sentAfterSaving()).authorization).toBe(`Basic ${Buffer.from("zoë:pä:ss 密码").toString("base64")}`);

  await page.getByLabel("Kind").selectOption("apiKey");
  await page.getByLabel("API key", { exact: true }).fill("key-123456 ");
  await press(page, "Add a header");
  await page.getByLabel("Extra header name").fill("X Org");
  await page.getByLabel("Extra header value").fill("acme-corp");
  await press(page, "Save credentials");
  await expect(page.getByRole("alert")).toContainText("one word");
  await page.getByLabel("Extra header name").fill("X-Org:");
  const headers = await sentAfterSaving();
  expect(headers).toMatchObject({ "x-api-key": "key-123456", "x-org": "acme-corp" });
  expect(headers).not.toHaveProperty("authorization");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  expect(await page.evaluate(() => window.secrets.hideCredentials("acme-corp key-123456 abc.def-123"))).toBe(
    "acme-corp •••••• ••••••",
  );

  await press(page, "Sign out");
  await call(page);
  expect(provider.at("/mcp").at(-1).headers).not.toHaveProperty("x-api-key");
  await expect(page.getByLabel("Extra header value")).toHaveCount(0);
});

for (const route of ["directly", "through the relay"]) {
  test(`credentials follow a redirect within the server and never out of it, ${route}`, async ({
    page,
    site,
    provider,
    startLauncher,
  }) => {
    const { routes, issuer: elsewhere } = provider;
    await openHarness(page, route === "directly" ? site.url : (await startLauncher()).url, { server: provider.url });
    const callAt = (target: string) => page.evaluate((url) => window.call("echo", url), target);
    const use = (credentials) => page.evaluate((given) => window.auth.setCredentials(given), credentials);
    routes["/mcp"] = () => ({ status: 307, headers: { location: "/mcp/" } });
    routes["/away"] = () => ({ status: 307, headers: { location: `${elsewhere}/other` } });
    routes["/mcp/"] = routes["/other"] = () => ({});

    await use({ bearer: "secret-token" });
    expect([await call(page), await callAt(`${provider.origin}/away`)]).toEqual([200, 200]);
    await use({ apiKey: { header: "X-Key", value: "secret-key" } });
    expect([await call(page), await call(page), await callAt(`${provider.origin}/away`)]).toEqual([
      200,
      200,
      "bad-url",
    ]);
    expect(await callAt(`${elsewhere}/other`)).toBe(200);

    const posts = provider.at("/mcp/").filter(({ method }) => method === "POST");
    expect(posts.map(({ headers }) => headers.authorization ?? headers["x-key"])).toEqual([
      "Bearer secret-token",
      "secret-key",
      "secret-key",
    ]);
    expect(JSON.stringify(provider.at("/other"))).not.toContain("secret-");
  });
}
