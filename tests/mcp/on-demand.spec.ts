import { expect, test } from "../support/app.ts";

for (const piece of ["http-sse", "in-use"]) {
  test(`a saved server recovers where ${piece} fails to load once`, async ({ app, mock, page }) => {
    const server = await mock({ era: "sse" });
    await app.connect(server.url);
    await page.route(`**/${piece}-*.js`, (route) => route.abort(), { times: 1 });
    await page.reload();
    await app.sees("mock__read");
    await server.close();
    await expect(app.servers).toContainText("Lost, reconnecting");
  });
}
