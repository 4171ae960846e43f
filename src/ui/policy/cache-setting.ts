import { isReadOnly } from "../../bridge/call.ts";
import { checkbox, select } from "../kit/controls.ts";
import { el, type Child } from "../kit/dom.ts";
import type { PolicyScope } from "./scope.ts";

export const DEFAULT_CACHE_MS = 60_000;

const LIFETIMES = [
  ["10000", "10 seconds"],
  ["60000", "1 minute"],
  ["300000", "5 minutes"],
  ["3600000", "1 hour"],
] as const;

export function cacheSetting({ source, toolName, tools, get, set }: PolicyScope): Child {
  if (toolName && !tools().some(({ original }) => isReadOnly(original)))
    return el("small", {}, "Only read-only tools can be cached.");
  const cacheMs = (): number => get("cacheMs") ?? source.policy.value.cacheMs ?? 0;
  return el(
    "div",
    { class: "row" },
    checkbox(
      toolName ? "Cache results" : "Cache read-only results",
      () => cacheMs() > 0,
      (on) => set("cacheMs", on ? DEFAULT_CACHE_MS : 0),
    ),
    select<string>(
      LIFETIMES,
      () => String(cacheMs() || DEFAULT_CACHE_MS),
      (value) => set("cacheMs", Number(value)),
      { "aria-label": "Lifetime", disabled: () => cacheMs() === 0 },
    ),
    el("small", {}, "Any write to the server clears the cache."),
  );
}
