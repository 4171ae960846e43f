// Page code is untrusted. Every "public" and "private" host here is a mock on loopback, named so by an injected resolver.
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { openPage } from "../../src/pages/open.ts";
import { assertToolsAllowed } from "../../src/pages/permission.ts";
import { COUNTER, expect, html, resolver, respond, test, textOf } from "./support.ts";

const ATTEMPT = `const attempt = (work) => Promise.resolve().then(work).then(() => "reached", () => "refused");
  const script = (src) => new Promise((onload, onerror) => document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })));`;

const callOnce = async ({ page }, name) =>
  page.call(name, {}, new AbortController().signal).finally(() => page.close());

test("a page finds nothing of the host, even through errors and constructors", async ({ host, gangway }) => {
  gangway.env.PRIVATE_VALUE = "not for pages";
  const site = await host({
    "/": html(`tool("look", async () => [
      ["process", "require", "std", "os", "host", "run", "takeEntryPoints"].filter((name) => name in globalThis),
      await fetch.constructor("return typeof process")(),
      await Promise.all(["node:fs", "std", "/none.js"].map((name) => import(name).then(() => "imported", (error) => /dist|node_modules|worker/.test(error.stack)))),
    ]); tool("random", () => Math.random());`),
  });
  const [first, second] = await Promise.all([1, 2].map(() => gangway.stdio([site.url, "--engine", "sandbox"])));
  expect(textOf(await first.call(`${site.name}__look`))).toBe('[[],"undefined",[false,false,false]]');
  expect(await first.call(`${site.name}__random`)).not.toEqual(await second.call(`${site.name}__random`));
});

test("a public page reaches no private address, by any route", async ({ host }) => {
  const inner = await host({
    "/": respond("1", { "access-control-allow-origin": "*", "content-type": "text/javascript" }),
  });
  const target = `http://private.localhost:${inner.port}/`;
  const site = await host({
    "/": html(`${ATTEMPT} tool("try", () => Promise.all([
      () => fetch("${target}"), () => fetch("${target}", { mode: "no-cors", method: "POST" }), () => fetch("/bounce"), () => script("${target}"), () => import("${target}"),
      () => { const x = new XMLHttpRequest(); x.open("GET", "${target}", false); x.send(); }, () => fetch("http://127.0.0.1:${inner.port}/"), () => fetch("/"),
    ].map(attempt))); tool("go", () => new Promise(() => (location = "${target}")));`),
    "/bounce": respond("", { location: target }, 302),
  });
  const open = (path = "") =>
    openPage(new URL(`http://public.localhost:${site.port}/${path}`), { engine: "auto", resolver });
  expect(JSON.parse((await callOnce(await open(), "try")).output)).toEqual([...Array(7).fill("refused"), "reached"]);
  await expect(callOnce(await open(), "go")).rejects.toThrow("private address");
  await expect(open("bounce")).rejects.toThrow("private address");
  expect(inner.received).toEqual([]);
});

test("a web page reads no file, and a local page only the scripts in its folder", async ({ host, folder }) => {
  await mkdir(join(folder, "site"));
  for (const name of ["outside.js", "site/inside.js", "site/data.json"]) await writeFile(join(folder, name), "1");
  await symlink(join(folder, "outside.js"), join(folder, "site/link.js"));
  const base = pathToFileURL(join(folder, "site/")).href;
  const page = html(`${ATTEMPT} const at = (name) => "${base}" + name; tool("try", () => Promise.all([
    () => script(at("inside.js")), () => script(at("../outside.js")), () => script(at("link.js")), () => fetch(at("inside.js")), () => import(at("data.json"), { with: { type: "json" } }),
  ].map(attempt)));`);
  await writeFile(join(folder, "site/index.html"), page);
  const tried = async (url) =>
    JSON.parse((await callOnce(await openPage(new URL(url), { engine: "sandbox" }), "try")).output);
  expect(await tried(`${base}index.html`)).toEqual(["reached", ...Array(4).fill("refused")]);
  expect(await tried((await host({ "/": page })).url)).toEqual(Array(5).fill("refused"));
});

const RUNAWAYS = {
  "endless microtasks": [
    `(function again() { Promise.resolve().then(again); })(); return new Promise(() => {});`,
    /hung/,
  ],
  "a search that the engine cannot interrupt": [`"a".repeat(2e7).indexOf("a".repeat(1e7) + "b")`, /hung/],
  "endless memory": [
    `const kept = []; for (;;) try { kept.push(new ArrayBuffer(3e7)); } catch {}`,
    /crashed: .*memory/,
  ],
  "endless tools": [
    `for (let n = 0; n < 70; n++) tool("t" + n, () => {}, { description: "x".repeat(1e6) }); return new Promise(() => {});`,
    /registered more than|hung/,
  ],
} as const;

for (const [name, [code, message]] of Object.entries(RUNAWAYS)) {
  test(`the server outlives ${name}`, async ({ host, gangway }) => {
    const site = await host({ "/": html(`tool("ping", () => "pong"); tool("run", () => { ${code} });`) });
    const served = await gangway.stdio([site.url, "--engine", "sandbox", "--timeout", "2"]);
    expect(textOf(await served.call(`${site.name}__run`))).toMatch(message);
    expect(textOf(await served.call(`${site.name}__ping`))).toBe("pong");
  });
}

test("deep recursion, a huge response and a navigation loop end in plain errors", async ({ host, gangway }) => {
  const site = await host({
    "/": html(`tool("deep", function deep() { return deep() + 1; }); tool("huge", () => fetch("/huge"));`),
    "/huge": (_, response) => response.end(Buffer.alloc(33e6)),
    "/loop": html("location.reload()"),
  });
  const served = await gangway.stdio([site.url, "--engine", "sandbox"]);
  expect(textOf(await served.call(`${site.name}__deep`))).toContain("RangeError");
  expect(textOf(await served.call(`${site.name}__huge`))).toMatch(/Failed to fetch\n.*very large download/);
  expect((await gangway.run("probe", `${site.url}loop`, "--engine", "sandbox")).stderr).toContain(
    "navigated more than 20 times",
  );
});

test("a schema or a result too deep to write does not stop the server", async ({ host, gangway }) => {
  const site = await host({
    "/": html(`const nest = (depth) => '{"a":'.repeat(depth) + 1 + "}".repeat(depth);
    tool("deep", () => nest(20000), { inputSchema: JSON.parse(nest(300)) });`),
  });
  const served = await gangway.stdio([site.url]);
  expect((await served.list())[0].inputSchema).toEqual({ type: "object" });
  expect(textOf(await served.call(`${site.name}__deep`))).toHaveLength(120_001);
});

test("a page that crashes between calls fails the next one, which does not run", async ({ host, gangway }) => {
  const page = `${COUNTER}<script>tool("later", () => void setTimeout(() => { const kept = []; for (;;) kept.push(new ArrayBuffer(3e7)); }, 50));</script>`;
  const site = await host({ "/": page });
  const served = await gangway.stdio([site.url]);
  await served.call(`${site.name}__later`);
  await expect.poll(() => served.events().at(-1)?.event).toBe("lost");
  expect(textOf(await served.call(`${site.name}__count`))).toMatch(/crashed.*state was lost. This call did not run/);
  expect(textOf(await served.call(`${site.name}__count`))).toBe("1");
});

test("which documents may have tools", () => {
  const allows = (policy, url = "https://shop.example") => {
    try {
      assertToolsAllowed(new URL(url), { "permissions-policy": policy });
      return true;
    } catch {
      return false;
    }
  };
  const allowing = [
    "",
    "camera=()",
    "devtools=()",
    "tools=*",
    "tools=self",
    'tools=(self "https://a.example")',
    'tools=("https://shop.example")',
    "tools=(), tools=*",
  ];
  const refusing = [
    "tools=()",
    "tools=( )",
    "camera=*,tools=();report-to=a",
    'tools=("https://a.example")',
    "tools=*, tools=()",
  ];
  expect([...allowing, ...refusing].filter((policy) => allows(policy))).toEqual(allowing);
  expect([allows("", "http://shop.example"), allows("", "http://localhost")]).toEqual([false, true]);
});
