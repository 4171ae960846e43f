import { call, expect, openHarness, press, signIn, stateOf, test } from "./fixture.ts";

test.beforeEach(async ({ page, site, provider }) => openHarness(page, site.url, { server: provider.url }));

const identityOf = (page) => page.evaluate(() => window.auth.identity.value);
const burst = (page) => page.evaluate(() => Promise.all(Array.from({ length: 5 }, () => window.call())));

for (const kind of ["remembering", "duplicated"]) {
  test(`many calls in ${kind} tabs refresh once, and all follow a sign-out`, async ({ page, context, provider }) => {
    if (kind === "remembering") await page.getByLabel("Remember on this device").check();
    await signIn(page);
    const identity = await identityOf(page);
    const tabs = [page];
    for (let more = 0; more < 2; more++) {
      // A window that a page opens starts with a copy of its sessionStorage, as a duplicated tab does.
      const features = kind === "duplicated" ? "" : "noopener";
      const opening = page.evaluate((given) => void open(location.href, "_blank", given), features);
      const [tab] = await Promise.all([context.waitForEvent("page"), opening]);
      await tab.waitForFunction(() => window.auth);
      tabs.push(tab);
    }
    for (let round = 1; round <= 5; round++) {
      provider.access.clear();
      expect((await Promise.all(tabs.map(burst))).flat()).toEqual(Array(15).fill(200));
      expect(provider.refreshes()).toHaveLength(round);
    }
    expect(await Promise.all(tabs.map(identityOf))).toEqual([identity, identity, identity]);
    await press(tabs[1], "Sign out");
    await expect.poll(() => Promise.all(tabs.map(identityOf))).toEqual(["", "", ""]);
  });
}

test("a sign-in stays with its tab until it is remembered", async ({ page, context, site, provider }) => {
  const other = await context.newPage();
  await openHarness(other, site.url, { server: provider.url });
  await signIn(page);
  expect(await call(other)).toBe("needs-sign-in");
  await page.getByLabel("Remember on this device").check();
  await expect(other.getByText("You are signed in.")).toBeVisible();
  await page.getByLabel("Remember on this device").uncheck();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("accessToken");
  expect(await call(page)).toBe(200);
});

test("an expired token is renewed before it is sent", async ({ page, provider }) => {
  provider.quirks.tokens = { expires_in: "0" };
  await signIn(page);
  provider.quirks.tokens = { expires_in: "3600" };
  provider.access.clear();
  expect(await burst(page)).toEqual(Array(5).fill(200));
  expect(provider.at("/mcp")).toHaveLength(5);
  expect(provider.refreshes().map(({ fields }) => fields.resource)).toEqual([provider.url]);
});

test("a provider's outage keeps the refresh token, and its refusal asks for a sign-in", async ({ page, provider }) => {
  await signIn(page);
  await call(page);
  const token = provider.routes["/token"];
  provider.routes["/token"] = () => ({ status: 503 });
  provider.access.clear();
  expect(await call(page)).toBe("unreachable");
  provider.routes["/token"] = token;
  expect(await call(page)).toBe(200);

  provider.access.clear();
  provider.refresh.clear();
  await page.reload();
  await page.waitForFunction(() => window.auth);
  expect(await call(page)).toBe("needs-sign-in");
  expect(await call(page)).toBe("needs-sign-in");
  expect(provider.refreshes()).toHaveLength(3);
  await signIn(page);
  expect(await call(page)).toBe(200);
});

test("a refresh that ends after sign-out does not sign in again", async ({ page, provider }) => {
  await signIn(page);
  const token = provider.routes["/token"];
  provider.routes["/token"] = (request) => press(page, "Sign out").then(() => token(request));
  provider.access.clear();
  expect(await call(page)).toBe("needs-sign-in");
  expect(await identityOf(page)).toBe("");
  await expect.poll(() => provider.at("/revoke").length).toBe(4);
  expect(provider.at("/revoke").map(({ fields }) => fields.token)).toContain([...provider.refresh.keys()][0]);
});

test("what a newer version stored is neither used nor overwritten", async ({ page, provider }) => {
  const key = `gangway.auth ${provider.url}`;
  const newer = JSON.stringify({ format: 2, value: { id: "x" } });
  await page.evaluate(([name, value]) => localStorage.setItem(name, value), [key, newer]);
  await page.reload();
  await page.getByLabel("Remember on this device").check();
  expect(await stateOf(page)).toEqual({ status: "none" });
  await signIn(page);
  expect(await call(page)).toBe(200);
  expect(await page.evaluate((name) => localStorage.getItem(name), key)).toBe(newer);
});
