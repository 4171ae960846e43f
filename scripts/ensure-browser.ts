// Installs a browser for the tests where the machine has none.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { browserPath } from "../tests/support/browser.ts";

if (!existsSync(browserPath())) {
  const sudo = process.getuid?.() === 0 ? "" : "sudo ";
  const command = existsSync("/etc/debian_version")
    ? `${sudo}apt-get update && ${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y chromium`
    : "npx playwright install --no-shell chromium";
  console.log(`No Chrome or Chromium was found (CHROME_PATH names one). Installing it: ${command}`);
  execSync(command, { stdio: "inherit" });
}
