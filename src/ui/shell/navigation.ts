// Where the person is in the app. It lasts across a reload of the tab.
import { computed, signal, type ReadonlySignal, type Signal } from "@preact/signals-core";
import type { App } from "../../app/app.ts";
import { stored } from "../../app/stored.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";

export const TABS = ["Tools", "Prompts", "Resources", "Server", "Chat", "Agents", "Activity"] as const;

export type Tab = (typeof TABS)[number];

interface Place {
  tab?: Tab;
  server?: string;
  wireLog?: boolean;
  /** The chosen item of each list, by tab and server. */
  chosen?: Record<string, string>;
}

export interface Navigation {
  tab: ReadonlySignal<Tab>;
  server: ReadonlySignal<RemoteServer | undefined>;
  wireLogOpen: ReadonlySignal<boolean>;
  /** What is in the "Server URL" field. */
  typedUrl: Signal<string>;
  /** The key of the item that is chosen in a server's list on a tab. */
  chosen(tab: Tab, server: RemoteServer): string | undefined;
  go(to: { tab?: Tab; server?: RemoteServer; item?: string }): void;
  toggleWireLog(): void;
}

/** What every view gets. */
export interface Context {
  app: App;
  nav: Navigation;
}

export function createNavigation(app: App): Navigation {
  // Losing one's place is not worth a warning.
  const place = stored<Place>("gangway:place", {}, () => {}, "sessionStorage");
  const tab = computed(() => TABS.find((name) => name === place.current.value.tab) ?? "Tools");
  const server = computed(() => {
    const servers = app.bridge.servers.value;
    return servers.find(({ id }) => id === place.current.value.server) ?? servers[0];
  });
  return {
    tab,
    server,
    wireLogOpen: computed(() => place.current.value.wireLog === true),
    typedUrl: signal(new URLSearchParams(location.search).get("server") ?? ""),
    chosen: (name, { id }) => place.current.value.chosen?.[`${name} ${id}`],
    go(to) {
      const next = { tab: to.tab ?? tab.peek(), server: (to.server ?? server.peek())?.id };
      place.update((now) => ({
        ...now,
        ...next,
        chosen: to.item === undefined ? now.chosen : { ...now.chosen, [`${next.tab} ${next.server}`]: to.item },
      }));
    },
    toggleWireLog: () => place.update((now) => ({ ...now, wireLog: !now.wireLog })),
  };
}
