import AxeBuilder from "@axe-core/playwright";
import { call, expect, openHarness, press, signIn, stateOf, test } from "./fixture.ts";

test.beforeEach(async ({ page, site, provider }) => openHarness(page, site.url, { server: provider.url }));

const stored = (page) =>
  page.evaluate(() => ({ tab: JSON.stringify(sessionStorage), device: JSON.stringify(localStorage) }));

test("signs in with PKCE and the resource, keeps tokens for the tab, and revokes them on sign-out", async ({
  page,
  provider,
  site,
}) => {
  expect(await call(page)).toBe("needs-sign-in");
  expect(await signIn(page)).toMatchObject({ status: "signed-in", issuer: provider.issuer, scope: "read" });
  expect(await call(page)).toBe(200);
  const redirect_uri = `${site.url}callback.html`;
  expect(provider.at("/register")[0].fields).toMatchObject({
    application_type: "native",
    redirect_uris: [redirect_uri],
  });
  expect(provider.at("/authorize")[0].fields).toMatchObject({ code_challenge_method: "S256", resource: provider.url });
  expect(provider.at("/token")[0].fields).toMatchObject({ resource: provider.url, redirect_uri });
  await expect.poll(() => page.context().pages().length).toBe(1);

  const [[accessToken], [refreshToken]] = [provider.access.keys(), provider.refresh.keys()];
  expect((await stored(page)).device).not.toContain(accessToken);
  const { code, code_verifier } = provider.at("/token")[0].fields;
  const trace = await page.evaluate(() => window.auth.trace.value);
  expect(trace.map(({ title }) => title).join()).toBe(
    "Challenge,Resource metadata,Provider metadata,Registration,Authorization,Callback,Code exchange",
  );
  for (const secret of [accessToken, refreshToken, code, code_verifier])
    expect(JSON.stringify(trace)).not.toContain(secret);

  await page.reload();
  await press(page, "Sign out");
  await expect
    .poll(() => provider.at("/revoke").map(({ fields }) => fields.token))
    .toEqual([refreshToken, accessToken]);
  expect(JSON.stringify(await stored(page))).not.toContain(accessToken);
  expect(await call(page)).toBe("needs-sign-in");
  await signIn(page);
  expect(provider.at("/register")).toHaveLength(1);
  await page.evaluate(() => window.auth.forget());
  expect(await stored(page)).toEqual({ tab: "{}", device: "{}" });
});

for (const policy of ["same-origin", "unsafe-none"]) {
  test(`a login page with COOP ${policy} has no opener, and still signs in`, async ({ page, provider }) => {
    provider.routes["/done"] = provider.routes["/authorize"];
    provider.routes["/authorize"] = ({ fields }) => ({
      headers: { "cross-origin-opener-policy": policy },
      body: `<a href="/done?${new URLSearchParams(fields)}">Log in</a>`,
    });
    const [popup] = await Promise.all([page.context().waitForEvent("page"), press(page, "Sign in")]);
    await popup.getByRole("link").waitFor();
    expect(await popup.evaluate(() => window.opener)).toBeNull();
    await Promise.all([popup.waitForEvent("close"), popup.getByRole("link").click({ noWaitAfter: true })]);
    await expect(page.getByText("You are signed in.")).toBeVisible();
  });
}

test("where popups are blocked, the tab goes to the provider and comes back", async ({ page, provider }) => {
  await page.evaluate(() => {
    window.open = () => null;
    location.hash = "#where-i-was";
  });
  const before = page.url();
  await press(page, "Sign in");
  await expect(page.getByText("You are signed in.")).toBeVisible();
  expect(page.url()).toBe(before);
  expect(await call(page)).toBe(200);
  expect((await stored(page)).tab).not.toContain(provider.at("/token")[0].fields.code_verifier);
  expect(await page.evaluate(() => window.auth.trace.value[0].title)).toBe("Resource metadata");
});

test("an answer that nobody waits for is not used", async ({ page, site, provider }) => {
  await page.clock.install();
  await page.goto(`${site.url}callback.html?code=stray&state=unknown`);
  await page.clock.fastForward(6000);
  await expect(page.getByRole("status")).toContainText("No sign-in is waiting");
  expect(page.url()).not.toContain("stray");
  expect(provider.at("/token")).toEqual([]);
});

test("steps up with the union of scopes, and stops when that does not help", async ({ page, provider }) => {
  await signIn(page);
  expect(await call(page, "needs-write")).toBe("needs-sign-in");
  expect(await call(page, "needs-share")).toBe("needs-sign-in");
  expect(await signIn(page)).toMatchObject({ scope: "read write share" });
  expect(await call(page, "needs-write")).toBe(200);
  expect(provider.refreshes()).toEqual([]);

  let asked = 0;
  provider.routes["/mcp"] = () => ({
    status: 403,
    headers: { "www-authenticate": `Bearer error="insufficient_scope", scope="more${++asked}"` },
  });
  for (let round = 0; round < 2; round++) {
    expect(await call(page)).toBe("needs-sign-in");
    await signIn(page);
  }
  expect(await call(page)).toBe("sign-in-failed");
});

test("a token that is refused when new ends the asking", async ({ page, provider }) => {
  provider.routes["/mcp"] = () => ({ status: 401 });
  await signIn(page);
  expect(await call(page)).toBe("sign-in-failed");
  await expect(page.getByRole("alert")).toContainText("audience");
  await page.getByLabel("Audience").fill(" https://api.example ");
  await page.getByLabel('Leave "resource" out').check();
  await press(page, "Save settings");
  await signIn(page);
  for (const path of ["/authorize", "/token"]) {
    expect(provider.at(path).at(-1).fields.audience).toBe("https://api.example");
    expect(provider.at(path).at(-1).fields).not.toHaveProperty("resource");
  }
});

test("a server that has moved to another provider asks for a new sign-in, with a new client", async ({
  page,
  provider,
}) => {
  await signIn(page);
  provider.routes["/mcp"] = () => ({ status: 401 });
  provider.quirks.resourceMetadata = { authorization_servers: [provider.origin] };
  provider.quirks.metadata = { issuer: provider.origin };
  expect(await call(page)).toBe("needs-sign-in");
  expect(await signIn(page)).toMatchObject({ issuer: provider.origin });
  expect(provider.at("/register")).toHaveLength(2);
});

test("another 403 passes through, and a 401 without CORS headers still leads to sign-in", async ({
  page,
  provider,
}) => {
  provider.routes["/mcp"] = () => ({ status: 403, body: { error: "Origin not allowed" } });
  expect(await call(page)).toBe(403);
  provider.quirks.closed = /^\/mcp/;
  expect(await call(page)).toBe("TypeError");
  expect(await stateOf(page)).toEqual({ status: "none" });
  expect(await page.evaluate(() => window.auth.offersSignIn())).toBe(true);
  provider.quirks.closed = /./;
  expect(await page.evaluate(() => window.auth.offersSignIn())).toBe(false);
});

test("an attempt that never came back registers anew", async ({ page, provider }) => {
  await signIn(page);
  await press(page, "Sign out");
  const forgotten = provider.at("/authorize")[0].fields.client_id;
  const authorize = provider.routes["/authorize"];
  provider.routes["/authorize"] = (request) =>
    request.fields.client_id === forgotten ? { status: 400, body: "Unknown client" } : authorize(request);
  await press(page, "Sign in");
  await expect.poll(() => provider.at("/authorize").length).toBe(2);
  expect(await signIn(page)).toMatchObject({ status: "signed-in" });
  expect(provider.at("/register")).toHaveLength(2);
});

test("a typed client is used before a metadata document, and only at its own provider", async ({
  page,
  site,
  provider,
}) => {
  const document = "https://gangway.example/client-metadata.json";
  provider.quirks.metadata = { client_id_metadata_document_supported: true };
  await openHarness(page, site.url, { server: provider.url, document });
  await signIn(page);
  expect(provider.at("/token")[0].fields.client_id).toBe(document);
  await press(page, "Sign out");

  await page.getByText("OAuth settings", { exact: true }).click();
  await page.getByLabel("Client ID").fill("my_client-1");
  await page.getByLabel("Client secret").fill("s3cret_value-é");
  await press(page, "Save settings");
  await signIn(page);
  expect(provider.at("/token")[1].headers.authorization).toBe(`Basic ${btoa("my_client-1:s3cret_value-%C3%A9")}`);
  expect(provider.at("/register")).toEqual([]);
  expect((await stored(page)).device).not.toContain("s3cret");
  await press(page, "Sign out");

  provider.quirks.resourceMetadata = { authorization_servers: [provider.origin] };
  provider.quirks.metadata = { issuer: provider.origin };
  expect((await signIn(page)).message).toContain("another provider");
  expect(provider.at("/token")).toHaveLength(2);
});

test("waiting calls share one prompt, and go on after sign-in", async ({ page }) => {
  await call(page);
  const prompt = () =>
    page.evaluate(() => {
      const ask = () =>
        window.promptSignIn({ serverName: "notes", auth: window.auth, signal: new AbortController().signal });
      return Promise.all([ask(), ask()]);
    });
  const dialog = page.getByRole("dialog", { name: "Sign in to notes" });
  const declined = prompt();
  await dialog.getByRole("button", { name: "Cancel" }).click();
  expect(await declined).toEqual([false, false]);

  const accepted = prompt();
  await dialog.waitFor();
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await dialog.getByRole("button", { name: "Sign in" }).click();
  expect(await accepted).toEqual([true, true]);
  await expect(dialog).toHaveCount(0);
});
