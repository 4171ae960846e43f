// Suggests the cache where agents keep making the same read.
import { computed } from "@preact/signals-core";
import type { App } from "../../app/app.ts";
import type { AuditSummary } from "../../app/audit/store.ts";
import { qualifiedName } from "../../base/names.ts";
import { resolvePolicy } from "../../bridge/policy.ts";
import { button } from "../kit/controls.ts";
import { el, when } from "../kit/dom.ts";
import { DEFAULT_CACHE_MS } from "../policy/cache-setting.ts";

const CALLS_LOOKED_AT = 200;
const REPEATS = 3;

function repeatedRead({ bridge }: App, newestFirst: readonly AuditSummary[]): string | undefined {
  const seen = new Map<string, number>();
  for (const { readOnly, caller, outcome, server, tool, arguments: args } of newestFirst.slice(0, CALLS_LOOKED_AT)) {
    if (!readOnly || caller === "person" || outcome !== "ok") continue;
    const name = qualifiedName(server, tool);
    const times = (seen.get(name + args) ?? 0) + 1;
    seen.set(name + args, times);
    const live = times === REPEATS ? bridge.catalogue.find(name) : undefined;
    // A lifetime of 0 is the person saying no.
    if (live && resolvePolicy(live.source.policy.value, live.original).cacheMs === undefined) return name;
  }
  return undefined;
}

export function cacheHint(app: App, summaries: () => readonly AuditSummary[]): HTMLElement {
  const name = computed(() => repeatedRead(app, summaries()));
  return when(
    () => name.value && app.bridge.catalogue.find(name.value),
    (tool) => {
      if (!tool) return null;
      const choose = (cacheMs: number) => (): void =>
        app.setPolicy(tool.source, tool.original.name, "cacheMs", cacheMs);
      return el(
        "div",
        { class: "banner accent" },
        el("span", { class: "grow" }, el("code", {}, tool.name), " keeps being called with the same arguments."),
        button("Cache it for 1 minute", choose(DEFAULT_CACHE_MS), { class: "small" }),
        button("No thanks", choose(0), { class: "small quiet" }),
      );
    },
  );
}
