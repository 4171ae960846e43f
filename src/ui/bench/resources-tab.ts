import { stringifyJson } from "../../base/json.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import { codeBlock, emptyState } from "../kit/controls.ts";
import { el } from "../kit/dom.ts";
import type { Context } from "../shell/navigation.ts";
import { splitView } from "../shell/split-view.ts";

export function resourcesTab({ nav }: Context, server: RemoteServer): HTMLElement {
  return splitView({
    noun: "resources",
    items: () => server.connection.lists.resources.items.value,
    key: (item) => item.uri,
    describe: (item) => item,
    row: ({ name }) => el("span", { class: "grow ellipsis mono" }, name),
    chosen: () => nav.chosen("Resources", server),
    onChoose: (item) => nav.go({ item: item.uri }),
    detail: (item) => el("div", { class: "pad" }, codeBlock(stringifyJson(item, 2))),
    placeholder: () => emptyState("Resources", "Choose one from the list."),
  });
}
