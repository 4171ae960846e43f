// The options that the page commands share.
import { BridgeError } from "../../base/errors.ts";
import { readTypedUrl } from "../../base/url.ts";
import type { OpenOptions } from "../../pages/open.ts";

export const COMMON_OPTIONS = {
  help: { type: "boolean", short: "h" },
  registry: { type: "string" },
} as const;

export const PAGE_OPTIONS = {
  ...COMMON_OPTIONS,
  engine: { type: "string", default: "auto" },
  "browser-url": { type: "string" },
  timeout: { type: "string" },
  "no-registry": { type: "boolean" },
} as const;

export const REGISTRY_HELP = `  --registry FILE      The registry's file (default: $GANGWAY_REGISTRY, else in your data folder)`;

export const PAGE_HELP = `  --engine ENGINE      auto (default), sandbox or chrome
  --browser-url URL    Attach to a running Chrome, such as http://127.0.0.1:9222
  --timeout SECONDS    The longest that a call may take (default: 60, or 600 with --browser-url)
${REGISTRY_HELP}
  --no-registry        Remember nothing`;

interface PageValues {
  engine: string;
  "browser-url"?: string;
  timeout?: string;
  registry?: string;
  "no-registry"?: boolean;
}

/** Reads an option's number. Where `least` is a whole number, the value must be one too. */
export function readNumberOption(
  option: string,
  text: string | undefined,
  least: number,
  most: number,
): number | undefined {
  if (text === undefined) return undefined;
  const value = text.trim() === "" ? NaN : Number(text);
  const mustBeWhole = Number.isInteger(least);
  const isInRange = value >= least && value <= most;
  if (isInRange && (!mustBeWhole || Number.isInteger(value))) return value;
  throw new BridgeError("bad-input", `--${option} takes a number from ${least} to ${most}, not "${text}".`);
}

export function readDurationMs(option: string, text: string | undefined): number | undefined {
  const seconds = readNumberOption(option, text, 0.1, 86_400);
  return seconds === undefined ? undefined : seconds * 1000;
}

export function readOpenOptions({ engine, "browser-url": browser, timeout }: PageValues): OpenOptions {
  if (engine !== "auto" && engine !== "sandbox" && engine !== "chrome") {
    throw new BridgeError("bad-input", `--engine takes auto, sandbox or chrome, not "${engine}".`);
  }
  if (browser !== undefined && engine === "sandbox")
    throw new BridgeError("bad-input", "--browser-url needs the chrome engine, not the sandbox.");
  const browserUrl = browser === undefined || /^wss?:/.test(browser) ? browser : readTypedUrl(browser);
  return { engine, browserUrl, timeoutMs: readDurationMs("timeout", timeout) };
}

export const readRegistryFile = (values: PageValues): string | false | undefined =>
  values["no-registry"] ? false : values.registry;
