import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { BridgeError } from "../base/errors.ts";

const COMMANDS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome.exe"];

/** The installed Chrome or Chromium: `CHROME_PATH` if set, else the first on PATH or in a usual place. */
export function findChrome(env: NodeJS.ProcessEnv = process.env): string | undefined {
  if (env.CHROME_PATH) {
    if (existsSync(env.CHROME_PATH)) return env.CHROME_PATH;
    throw new BridgeError("bad-input", `CHROME_PATH is "${env.CHROME_PATH}", but there is no such file.`);
  }
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  const windowsRoots = [env.PROGRAMFILES, env["PROGRAMFILES(X86)"], env.LOCALAPPDATA].filter(
    (root) => root !== undefined,
  );
  return [
    ...COMMANDS.flatMap((command) => folders.map((folder) => join(folder, command))),
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/opt/google/chrome/chrome",
    "/snap/bin/chromium",
    ...windowsRoots.map((root) => join(root, "Google", "Chrome", "Application", "chrome.exe")),
  ].find((path) => existsSync(path));
}
