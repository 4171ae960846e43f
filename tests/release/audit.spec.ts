import { expectSameRecords, parseCsv, parseJsonLines } from "./audit-records.ts";
import { expect, test } from "./profile.ts";
import { BIG_INTEGER } from "./servers.ts";

test("version 1's audit records show, and can be searched", async ({ reopen, page }) => {
  const app = await reopen();
  await app.tab("Activity");
  const calls = page.getByRole("listbox", { name: "Calls" }).getByRole("option");
  await expect(calls).toContainText([
    /chat.*plain slow.*outcome unknown/,
    /chat.*plain transfer.*denied/,
    /chat.*plain note.*buy rope.*ok/,
    /agent.*plain note.*invalid arguments/,
    /agent.*plain wipe.*blocked/,
    /agent.*plain fail.*error/,
    /agent.*plain lookup.*cached/,
  ]);
  await page.getByRole("searchbox", { name: "Search calls" }).fill(BIG_INTEGER);
  await expect(calls).toHaveText([/you.*path transfer/, /you.*query transfer/, /you.*plain transfer/]);
  await calls.last().click();
  await expect(page.getByRole("group", { name: "Call" })).toContainText(new RegExp(`${BIG_INTEGER}.*Sent`, "s"));
});

test("version 1's audit records export with every field that they had", async ({ reopen, fixture }) => {
  const app = await reopen();
  await app.tab("Activity");
  expectSameRecords(parseJsonLines(await app.download("Export JSONL")), parseJsonLines(fixture("activity.jsonl")));
  const rounded = parseCsv(fixture("activity.csv")).map((row) => ({
    ...row,
    durationMs: row.durationMs && String(Number(Number(row.durationMs).toFixed(1))),
  }));
  expectSameRecords(parseCsv(await app.download("Export CSV")), rounded);
});

test("the records that version 1 could not deliver reach its audit endpoint", async ({ reopen, servers, fixture }) => {
  await reopen();
  const waiting = parseJsonLines(fixture("activity.jsonl"));
  await expect.poll(() => servers.collector.lines).toHaveLength(waiting.length);
  expectSameRecords(parseJsonLines(servers.collector.lines.join("\n")), waiting);
});
