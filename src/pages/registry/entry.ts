// How a tool is known in the registry.
import { createHash } from "node:crypto";
import { canonicalJson } from "../../base/json.ts";
import { MASK, maskUrl } from "../../secrets/names.ts";
import type { PageTool } from "../tool-set.ts";

export interface Entry extends PageTool {
  /** The tool's key, a dash, and the fingerprint of this definition. */
  id: string;
  site: string;
  url: string;
  firstSeen: string;
  lastSeen: string;
  useCount: number;
}

const digest = (value: unknown, length: number): string =>
  createHash("sha256").update(canonicalJson(value)).digest("hex").slice(0, length);

export const keyOf = (url: string, name: string): string => digest([url, name], 16);

export const fingerprintOf = (tool: PageTool): string => digest(tool, 16);

/** A URL fit to keep: without parameters that look secret, and with its fragment only if that is a route. */
export function keepableUrl(address: string): string {
  const url = new URL(address);
  if (!/^#!?\//.test(url.hash) || url.hash.includes("=")) url.hash = "";
  const masked = maskUrl(url.href).match(/(?<=[?&])[^&#]*/g) ?? [];
  if (masked.some((pair) => pair.endsWith(MASK))) url.search = masked.filter((pair) => !pair.endsWith(MASK)).join("&");
  return url.href;
}
