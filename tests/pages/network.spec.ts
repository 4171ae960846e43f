// The guest is untrusted, so these ask the host directly, past the checks of the guest's own `fetch`.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Network } from "../../src/pages/sandbox/network.ts";
import { expect, resolver, respond, test } from "./support.ts";

function servicesOf(page: string, openedFile?: URL) {
  const url = new URL(page);
  const network = Object.assign(new Network({ resolver }), { openedFile });
  return network.servicesFor({ url, space: "loopback", signal: new AbortController().signal }, () => url);
}

test("the host sends nothing that a browser would refuse to", async ({ host }) => {
  const site = await host({ "/": "" });
  const { url } = site;
  await expect(servicesOf(url).fetch({ url, method: "TRACE" })).rejects.toThrow("cannot send TRACE");
  await expect(servicesOf("http://localhost").fetch({ url, mode: "same-origin" })).rejects.toThrow("another origin");
  // The resolver sends this name to the mock.
  const insecure = { url: `http://plain.test:${site.port}/` };
  await expect(servicesOf("https://plain.test").fetch(insecure)).rejects.toThrow("An https page cannot load");
  expect(site.received).toEqual([]);

  await servicesOf(url).fetch({ url, headers: ["host", "sec-fetch-site", "x-own"].map((name) => [name, "own"]) });
  const { headers } = site.received[0];
  expect(Object.keys(headers).filter((name) => headers[name] === "own")).toEqual(["x-own"]);
});

test("another origin is read only with its leave, and gets no redirected credential", async ({ host }) => {
  const page = "http://localhost";
  const other = await host({
    "/closed": "private",
    "/named": respond("private", { "access-control-allow-origin": page }),
    "/open": respond("", { "access-control-allow-origin": "*", "access-control-allow-headers": "authorization" }),
  });
  const services = servicesOf(page);
  await expect(services.fetch({ url: `${other.url}closed`, mode: "navigate" })).rejects.toThrow("CORS");
  await expect(services.fetch({ url: `${other.url}named`, credentials: "include" })).rejects.toThrow("CORS");
  expect(await services.fetch({ url: `${other.url}named` })).toMatchObject({ status: 200 });

  const site = await host({ "/": respond("", { location: `${other.url}open` }, 307) });
  await servicesOf(site.url).fetch({ url: site.url, headers: [["authorization", "secret"]] });
  expect(other.received.at(-1).url).toBe("/open");
  expect(JSON.stringify(other.received)).not.toContain("secret");
});

test("a local page gets no other kind of file, none from a like-named folder, and none once it is on the web", async ({
  folder,
}) => {
  const at = (path: string) => pathToFileURL(join(folder, path));
  for (const name of ["site", "site-private"]) await mkdir(join(folder, name));
  for (const path of ["site/index.html", "site/a.js", "site/.env", "site-private/a.js"]) await writeFile(at(path), "1");
  const opened = at("site/index.html");
  const load = (page: string, path: string) => servicesOf(page, opened).script(at(path).href, "classic");
  expect(await load(opened.href, "site/a.js")).toMatchObject({ text: "1" });
  await expect(load(opened.href, "site/.env")).rejects.toThrow("its own folder");
  await expect(load(opened.href, "site-private/a.js")).rejects.toThrow("its own folder");
  await expect(load("http://localhost", "site/a.js")).rejects.toThrow("cannot load local files");
});
