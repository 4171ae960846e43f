// Puts what version 1 stored into a fresh browser profile, without the help of anything in src/.
//
// The files in version-1/ are what the build of commit 3740aa0 wrote in Chromium against servers.ts. They stand for
// data that people already hold, so a test that fails on them needs a migration, and the files stay as they are.
// `{{name}}` stands for what depends on a port, and "(undefined)" for that value in a database.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { test as base, expect, openApp } from "../support/app.ts";
import { startServers, type Servers } from "./servers.ts";

export { expect };

type Placeholders = Record<string, string>;

/** Later than everything in the fixtures, and than the expiry of their access token. */
const NEXT_DAY = "2027-01-03T12:00:00Z";

const APP_FILES = [
  "web-storage.json",
  "gangway-grants.json",
  "gangway-audit.json",
  "gangway-lists.json",
  "gangway-work.json",
  "gangway-chat.json",
];

export function readFixture(file: string, placeholders: Placeholders) {
  const text = readFileSync(new URL(`version-1/${file}`, import.meta.url), "utf8");
  return text.replace(/\{\{([\w-]+)( encoded)?\}\}/g, (_, name, encoded) => {
    if (!placeholders[name]) throw new Error(`${file} needs a value for {{${name}}}.`);
    return encoded ? encodeURIComponent(placeholders[name]) : placeholders[name];
  });
}

function writeWebStorage(areas: Record<string, object>) {
  for (const [area, entries] of Object.entries(areas)) {
    for (const [key, value] of Object.entries(entries))
      window[area].setItem(key, typeof value === "string" ? value : JSON.stringify(value));
  }
}

function writeDatabase({ name, version, stores }) {
  const revive = (value) => {
    if (value === "(undefined)") return undefined;
    if (value && typeof value === "object") for (const key of Object.keys(value)) value[key] = revive(value[key]);
    return value;
  };
  return new Promise<void>((resolve, reject) => {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => {
      for (const { name: storeName, keyPath, autoIncrement, indexes, records } of stores) {
        const store = opening.result.createObjectStore(storeName, { keyPath, autoIncrement });
        for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
        for (const { key, value } of records) store.add(revive(value), key);
      }
    };
    opening.onsuccess = () => resolve(opening.result.close());
    opening.onerror = () => reject(opening.error);
  });
}

/** Writes the files, in order, to the origin and the tab. No code of Gangway's runs meanwhile. */
export async function seed(page: Page, origin: string, files: string[], placeholders: Placeholders) {
  await page.clock.setSystemTime(NEXT_DAY);
  await page.route(`${origin}/blank`, (route) => route.fulfill({ contentType: "text/html", body: "" }), { times: 1 });
  await page.goto(`${origin}/blank`);
  for (const file of files) {
    const content = JSON.parse(readFixture(file, placeholders));
    await page.evaluate(content.stores ? writeDatabase : writeWebStorage, content);
  }
}

/** The grant of `gangway__read_resource` hashes a definition that names a server's URL. This is the text that was hashed. */
const readResourceDefinition = (url: string) =>
  `{"_meta":{"gangway/servers":["${url}"],"gangway/untrusted":true},"annotations":{"readOnlyHint":true},"description":"Reads a server's resource by its URI.","inputSchema":{"properties":{"server":{"enum":["plain"],"type":"string"},"uri":{"type":"string"}},"required":["server","uri"],"type":"object"},"name":"read_resource"}`;

const placeholdersFor = ({ origins, plain }: Servers, site: string): Placeholders => ({
  ...origins,
  site,
  "read-resource-hash": createHash("sha256").update(readResourceDefinition(plain.url)).digest("hex"),
});

/** Gives the providers the tokens that they had issued. */
function restoreTokens({ registered, typed }: Servers) {
  registered.provider.refresh.set("made-up-refresh-registered", "read");
  typed.provider.access.set("made-up-access-typed", "read write");
}

type ReturningApp = Awaited<ReturnType<typeof openApp>> & { show(alias: string): Promise<void> };

export const test = base.extend<{
  servers: Servers;
  fixture: (file: string) => string;
  /** Opens today's app on version 1's profile, with any further files laid over it. An uncaught error fails the test. */
  reopen: (options?: { over?: string[]; path?: string }) => Promise<ReturningApp>;
}>({
  servers: async ({ own }, use) => {
    const servers = await own(startServers());
    restoreTokens(servers);
    await use(servers);
  },
  fixture: ({ servers, site }, use) => use((file) => readFixture(file, placeholdersFor(servers, site.origin))),
  reopen: async ({ page, servers, site }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    await use(async ({ over = [], path = "" } = {}) => {
      await seed(page, site.origin, [...APP_FILES, ...over], placeholdersFor(servers, site.origin));
      const app = await openApp(page, site.url + path);
      return { ...app, show: (alias) => serverLink(app, alias).click() };
    });
    expect(faults).toEqual([]);
  },
});

export const serverLink = (app: Pick<ReturningApp, "servers">, alias: string) =>
  app.servers.getByRole("link", { name: new RegExp(`^${alias} `) });
