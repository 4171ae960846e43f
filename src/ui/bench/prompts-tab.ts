import { stringifyJson } from "../../base/json.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import { codeBlock, emptyState } from "../kit/controls.ts";
import { el } from "../kit/dom.ts";
import type { Context } from "../shell/navigation.ts";
import { splitView } from "../shell/split-view.ts";

export function promptsTab({ nav }: Context, server: RemoteServer): HTMLElement {
  return splitView({
    noun: "prompts",
    items: () => server.connection.lists.prompts.items.value,
    key: (item) => item.name,
    describe: (item) => item,
    row: ({ name }) => el("span", { class: "grow ellipsis mono" }, name),
    chosen: () => nav.chosen("Prompts", server),
    onChoose: (item) => nav.go({ item: item.name }),
    detail: (item) => el("div", { class: "pad" }, codeBlock(stringifyJson(item, 2))),
    placeholder: () => emptyState("Prompts", "Choose one from the list."),
  });
}
