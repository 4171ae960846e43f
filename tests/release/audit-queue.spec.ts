import { collector, setEndpoint } from "../activity/helpers.ts";
import { expect, test } from "../support/app.ts";

test("what version 1 queued before its endpoint was unset does not go to the next", async ({
  app,
  page,
  mock,
  own,
}) => {
  const endpoint = await own(collector());
  await app.connect((await mock()).url);
  await app.callAnd("Always allow", "mock__write", { to: "north" });
  await page.evaluate(async () => {
    const answer = (request) =>
      new Promise<IDBRequest["result"]>((done) => (request.onsuccess = () => done(request.result)));
    const both = (await answer(indexedDB.open("gangway-audit"))).transaction(["records", "outbox"], "readwrite");
    const [id] = await answer(both.objectStore("records").getAllKeys());
    await answer(both.objectStore("outbox").put(true, id));
  });
  await page.reload();
  await setEndpoint(app, endpoint.origin);
  await app.sees("mock__write");
  await app.agent.call("mock__write", { to: "south" });
  await expect.poll(() => endpoint.received).toMatch(/"ok".*south/);
  expect(endpoint.received).not.toContain("north");
});
