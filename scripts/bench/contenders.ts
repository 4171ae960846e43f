// The same steps, as a person takes them in each of the pages that are compared. Each gives its time.
import { spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { freePort, serveFolder } from "../../tests/support/http.ts";
import { timeInput, timeLoad } from "./stopwatch.ts";

export interface Contender {
  who: "ours" | "floor" | "peer";
  load(page: Page): Promise<number>;
  connect(page: Page): Promise<number>;
  /** Types a letter that `echo` lacks, and afterwards clears the filter. */
  filter(page: Page): Promise<number>;
  /** Runs a tool, with a message if one is given, until the text shows. */
  run(page: Page, tool: string, shows: string, message?: string): Promise<number>;
  close(): Promise<unknown>;
}

async function typeLetter(page: Page, field: string, echoRow: string): Promise<number> {
  await page.locator(field).focus();
  const ms = await timeInput(page, "keydown", () => page.keyboard.press("k"), {
    selector: echoRow,
    text: "echo",
    gone: true,
  });
  await page.locator(field).fill("");
  return ms;
}

export async function gangway(serverUrl: string): Promise<Contender> {
  const site = await serveFolder("dist/web");
  const press = (page: Page, name: string) => () => page.getByRole("button", { name, exact: true }).click();
  return {
    who: "ours",
    close: site.close,
    load: (page) => timeLoad(page, site.url, { selector: "[aria-label='Server URL']" }),
    async connect(page) {
      await page.getByRole("textbox", { name: "Server URL" }).fill(serverUrl);
      return timeInput(page, "click", press(page, "Connect"), { selector: ".list-row", text: "echo" });
    },
    filter: (page) => typeLetter(page, "[aria-label=Filter]", ".list-row"),
    async run(page, tool, text, message) {
      await page.getByRole("option", { name: tool, exact: true }).click();
      if (message) await page.getByRole("textbox", { name: /^message/ }).fill(message);
      return timeInput(page, "click", press(page, "Run"), { selector: "[aria-label=Result]", text });
    },
  };
}

export async function floor(serverUrl: string): Promise<Contender> {
  const site = await serveFolder("scripts/bench/floor");
  return {
    who: "floor",
    close: site.close,
    load: (page) => timeLoad(page, site.url, { selector: "#connect" }),
    async connect(page) {
      await page.fill("#address", serverUrl);
      return timeInput(page, "click", () => page.click("#connect"), { selector: "li", text: "echo" });
    },
    filter: (page) => typeLetter(page, "#filter", "li"),
    async run(page, tool, text, message = "") {
      await page.fill("#message", message);
      await page.evaluate(
        `document.querySelector("#run").value = "${tool}"; document.querySelector("pre").textContent = ""`,
      );
      return timeInput(page, "click", () => page.click("#run"), { selector: "pre", text });
    },
  };
}

/** MCP Inspector 2.19, from its installed package, on the given Node. */
export async function inspector(serverUrl: string, folder: string, node: string): Promise<Contender> {
  const [port, sandboxPort, home] = [
    await freePort(),
    await freePort(),
    await mkdtemp(join(tmpdir(), "gangway-bench-")),
  ];
  const env = {
    HOME: home,
    HOST: "127.0.0.1",
    CLIENT_PORT: `${port}`,
    MCP_SANDBOX_PORT: `${sandboxPort}`,
    MCP_AUTO_OPEN_ENABLED: "false",
    MCP_INSPECTOR_SECRET_STORE: "memory",
  };
  const child = spawn(
    node,
    [join(folder, "clients/launcher/build/index.js"), "--web", "--transport", "http", "--server-url", serverUrl],
    { env },
  );
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on("data", (chunk) =>
      String(chunk)
        .match(new RegExp(`http://\\S+:${port}\\?\\S+`))
        ?.forEach(resolve),
    );
    child.once("exit", () => reject(new Error(`Inspector did not start: ${child.stderr.read()}`)));
  });
  const toolRow = "main button:not([aria-label]) p";
  return {
    who: "peer",
    close: async () => child.kill() && rm(home, { recursive: true }),
    load: (page) => timeLoad(page, url, { selector: "[role=switch]" }),
    // Its list is a second click away. The time between the two is not counted.
    async connect(page) {
      const connecting = await timeInput(page, "click", () => page.locator("[role=switch]").click({ force: true }), {
        selector: "header label",
        text: "Tools",
      });
      return (
        connecting +
        (await timeInput(page, "click", () => page.locator("header label", { hasText: "Tools" }).click(), {
          selector: toolRow,
          text: "echo",
        }))
      );
    },
    filter: (page) => typeLetter(page, "[placeholder='Search tools...']", toolRow),
    async run(page, tool, text, message) {
      await page.locator(`${toolRow}:text-is("${tool}")`).first().click();
      if (message) await page.getByRole("textbox", { name: "message" }).fill(message);
      const shown = { selector: "main pre, main code, main .ace_line", text };
      return timeInput(page, "click", () => page.locator("button:has-text('Execute Tool')").click(), shown);
    },
  };
}
