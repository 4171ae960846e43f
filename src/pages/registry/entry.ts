// How a tool is known in the registry.
import { createHash } from "node:crypto";
import { canonicalJson } from "../../base/json.ts";
import { shownAddress } from "../../secrets/address.ts";
import { namesKey } from "../../secrets/names.ts";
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

/**
 * A URL fit to keep. Parameters that are named as keys go, any other part that looks like one is masked, and the
 * fragment stays only if it is a route.
 */
export function keepableUrl(address: string): string {
  const url = new URL(address);
  if (!/^#!?\//.test(url.hash) || url.hash.includes("=")) url.hash = "";
  const pairs = url.search.slice(1).split("&");
  url.search = pairs.filter((pair) => !namesKey(pair.split("=")[0] ?? "")).join("&");
  return url.protocol === "file:" ? url.href : shownAddress(url.href);
}
