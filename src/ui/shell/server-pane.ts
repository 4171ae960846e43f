// What stands in front of a server's lists: its state, whenever that is anything but ready.
import { computed } from "@preact/signals-core";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import type { ListKind } from "../../mcp/lists.ts";
import { button, emptyState, notice } from "../kit/controls.ts";
import { el, swap, when, type Child } from "../kit/dom.ts";
import { lazy, lazyView } from "../kit/lazy.ts";
import type { Context, Tab } from "./navigation.ts";
import { addressOf } from "./status.ts";

const troubleCode = lazy(() => import("../server/trouble.ts"));

/** Shows `content` while there is anything to list, marked where it is only remembered. */
export function serverPane(
  context: Context,
  tab: Tab,
  server: RemoteServer,
  kind: ListKind,
  content: () => Child,
): Child {
  const { state, info, lists, live } = server.connection;
  const status = computed(() =>
    state.value.status === "ready" && server.auth.state.value.status === "needs-sign-in"
      ? "needs-sign-in"
      : state.value.status,
  );
  const known = computed(() => info.value !== undefined);
  const retry = (): unknown => server.connection.refresh(kind);
  const connecting = (): Child =>
    swap(
      () => known.value,
      (isRemembered) =>
        isRemembered
          ? el(
              "div",
              { class: "banner accent", role: "status" },
              "Not live yet: this is the list from last time. Connecting…",
            )
          : emptyState("Connecting…", addressOf(server)),
    );
  const stateToShow = (): "connecting" | "trouble" | undefined => {
    if (context.nav.tab.value !== tab || status.value === "ready") return undefined;
    if (status.value !== "connecting") return "trouble";
    return live.value ? undefined : "connecting";
  };
  return [
    when(stateToShow, (shown) =>
      shown === "trouble" ? lazyView(troubleCode, ({ troubleView }) => troubleView(context, server)) : connecting(),
    ),
    when(
      () => lists[kind].error.value,
      ({ message }) =>
        el("div", { class: "pad" }, notice("bad", message, " ", button("Try again", retry, { class: "small" }))),
    ),
    when(() => known.value, content),
  ];
}
