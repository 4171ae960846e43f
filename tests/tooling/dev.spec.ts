import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFile, cp, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, test } from "../support/app.ts";
import { freePort } from "../support/http.ts";

const SOURCES = ["src", "scripts", "public", "index.html", "styles.css", "package.json", "tsconfig.json", "LICENSE"];
const POLICY = /default-src[^"]*/;

test("npm run dev shows each save, outlasts a broken one, and keeps the page's policy", async ({ page }) => {
  const folder = await mkdtemp(join(tmpdir(), "gangway-dev-"));
  for (const path of SOURCES) await cp(path, join(folder, path), { recursive: true });
  await symlink(resolve("node_modules"), join(folder, "node_modules"));
  const port = await freePort();
  const dev = spawn("npm", ["run", "dev"], { cwd: folder, env: { ...process.env, PORT: `${port}` }, detached: true });
  let output = "";
  for (const stream of [dev.stdout, dev.stderr]) stream.on("data", (data) => (output += data));
  try {
    await expect.poll(() => output, { timeout: 30_000 }).toContain(`:${port}/`);
    const listening = page.waitForResponse("**/dev-events");
    const served = await page.goto(`http://127.0.0.1:${port}/`);
    expect(await served.text()).toContain(POLICY.exec(await readFile("index.html", "utf8"))[0]);
    await listening;

    await appendFile(join(folder, "styles.css"), "body { order: 7 }");
    await expect(page.locator("body")).toHaveCSS("order", "7", { timeout: 20_000 });
    await writeFile(join(folder, "src/main.ts"), "not a program");
    await expect.poll(() => output).toContain("ERROR");
    await writeFile(join(folder, "src/main.ts"), 'document.title = "Saved"; import("./base/json.ts");');
    await expect(page).toHaveTitle("Saved", { timeout: 20_000 });
  } finally {
    process.kill(-dev.pid!);
    await once(dev, "close");
    await rm(folder, { recursive: true });
  }
  expect(await readFile("dist/web/index.html", "utf8")).not.toContain("reload.js");
});
