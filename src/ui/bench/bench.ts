// What the bench's panes share for one server: above all, its kept work.
import { signal, type ReadonlySignal } from "@preact/signals-core";
import type { App } from "../../app/app.ts";
import { WorkStore } from "../../app/work-store.ts";
import { maskUrl } from "../../secrets/names.ts";
import type { BridgeTool } from "../../bridge/call.ts";
import type { RemoteServer } from "../../bridge/remote-server.ts";
import { watch } from "../kit/dom.ts";
import type { Context } from "../shell/navigation.ts";

export interface Bench extends Context {
  server: RemoteServer;
  work: WorkStore;
  /** What the server's work is stored under: its URL, without any key that the URL holds. */
  key: string;
  /** The secrets that were left out of a run or a saved call, for as long as this tab is open. */
  secrets: Map<string, unknown[]>;
}

const stores = new WeakMap<App, WorkStore>();
const benches = new WeakMap<RemoteServer, Bench>();

export function benchFor({ app, nav }: Context, server: RemoteServer): Bench {
  const work = stores.get(app) ?? new WorkStore(app.reportProblem);
  const bench = benches.get(server) ?? { app, nav, server, work, key: maskUrl(server.id), secrets: new Map() };
  stores.set(app, work);
  benches.set(server, bench);
  return bench;
}

export function toolNamed({ app, server }: Bench, name: string): BridgeTool | undefined {
  return [...app.bridge.catalogue.toolsOf(server).values()].find(({ original }) => original.name === name);
}

/** A list from the store that follows its changes. */
export function following<T>({ work }: Bench, read: () => Promise<T[]>): ReadonlySignal<T[] | undefined> {
  const list = signal<T[]>();
  watch(() => {
    const revision = work.revision.value;
    void read().then((items) => revision === work.revision.peek() && (list.value = items));
  });
  return list;
}
