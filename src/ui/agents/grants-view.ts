// Everything that the person has always allowed, to review and revoke.
import { computed, signal } from "@preact/signals-core";
import type { App } from "../../app/app.ts";
import { messageOf } from "../../base/errors.ts";
import { jsonEqual, stringifyJson } from "../../base/json.ts";
import type { Tool } from "../../base/protocol.ts";
import { shownAddress } from "../../secrets/address.ts";
import { count } from "../../base/text.ts";
import type { Grant } from "../../bridge/grants.ts";
import { badge, button, codeBlock, emptyState, facts, notice } from "../kit/controls.ts";
import { el, swap, type Child } from "../kit/dom.ts";
import { diffView } from "../result/diff-view.ts";
import { splitView } from "../shell/split-view.ts";

export function grantsView({ bridge, reportProblem }: App): Child {
  const chosen = signal<string | undefined>();
  const grants = computed(() =>
    [...bridge.grants.all.value.values()].sort((one, other) => (one.key < other.key ? -1 : 1)),
  );
  const sourceOf = ({ sourceId }: Grant): (typeof bridge.catalogue.sources.value)[number] | undefined =>
    bridge.catalogue.sources.value.find(({ id }) => id === sourceId);
  const aliasOf = (grant: Grant): string => sourceOf(grant)?.alias.value ?? shownAddress(grant.sourceId);
  const changed = (grant: Grant): Tool | undefined => {
    const live = sourceOf(grant)?.definitions.value.find(({ name }) => name === grant.definition.name);
    return jsonEqual(live, grant.definition) ? undefined : live;
  };
  const revoke = (matches: (grant: Grant) => boolean) => (): unknown =>
    bridge.grants
      .revoke(matches)
      .catch((error: unknown) =>
        reportProblem(`The grant is revoked in this tab, but that could not be saved: ${messageOf(error)}`),
      );

  const detail = (grant: Grant): HTMLElement =>
    el(
      "div",
      { class: "pad stack" },
      el("h2", {}, grant.definition.name),
      facts({
        Server: sourceOf(grant)?.command ?? shownAddress(grant.sourceId),
        Allowed: new Date(grant.grantedAt).toLocaleString(),
        "SHA-256": el("code", {}, grant.hash),
      }),
      el(
        "div",
        { class: "row" },
        button(
          "Revoke",
          revoke(({ key }) => key === grant.key),
          { class: "danger" },
        ),
        button(
          "Withdraw all of this server's",
          revoke(({ sourceId }) => sourceId === grant.sourceId),
          { class: "quiet" },
        ),
      ),
      swap(
        () => changed(grant),
        (live) =>
          live
            ? [
                notice("warn", "The tool has changed since, so its next call asks again."),
                diffView(grant.definition, live),
              ]
            : codeBlock(stringifyJson(grant.definition, 2)),
      ),
    );

  return splitView({
    noun: "grants",
    items: () => grants.value,
    key: ({ key }) => key,
    describe: (grant) => ({ name: grant.definition.name, title: aliasOf(grant) }),
    row: (grant) => [
      el(
        "span",
        { class: "grow ellipsis mono" },
        el("span", { class: "soft" }, () => `${aliasOf(grant)} `),
        grant.definition.name,
      ),
      swap(
        () => changed(grant),
        (live) => live && badge("changed", "warn"),
      ),
    ],
    chosen: () => chosen.value,
    onChoose: ({ key }) => (chosen.value = key),
    detail,
    placeholder: () =>
      swap(
        () => grants.value.length,
        (amount) =>
          amount > 0
            ? emptyState(
                count(amount, "grant"),
                el("p", {}, "Choose one to see what was allowed."),
                button(
                  "Withdraw them all",
                  revoke(() => true),
                  { class: "danger small" },
                ),
              )
            : emptyState(
                "No grants",
                "Every call asks. Choose Always allow when one does, or allow tools in a server's policy.",
              ),
      ),
  });
}
