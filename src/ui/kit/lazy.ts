import { signal, type ReadonlySignal } from "@preact/signals-core";
import { messageOf } from "../../base/errors.ts";
import { el, swap, type Child } from "./dom.ts";

/** Code that is fetched when first needed. Once it is here, views built from it appear in the same frame. */
export interface Lazy<M> {
  load(): Promise<M>;
  readonly state: ReadonlySignal<{ module: M } | { error: unknown } | undefined>;
}

export function lazy<M>(importer: () => Promise<M>): Lazy<M> {
  const state = signal<Lazy<M>["state"]["value"]>();
  let loading: Promise<M> | undefined;
  const load = (): Promise<M> => {
    if (!loading) {
      loading = importer();
      loading.then(
        (module) => (state.value = { module }),
        (error: unknown) => {
          // The next view that needs it tries again.
          loading = undefined;
          state.value = { error };
        },
      );
    }
    return loading;
  };
  return { load, state };
}

/** A view from lazily loaded code. If it fails to load or to build, the rest of the page goes on. */
export function lazyView<M>(code: Lazy<M>, render: (module: M) => Child): HTMLElement {
  code.load().catch(() => {});
  const failure = (error: unknown): HTMLElement =>
    el("p", { class: "notice bad", role: "alert" }, `This part failed to load: ${messageOf(error)}. Reload the page.`);
  return swap(
    () => code.state.value,
    (state) => {
      if (!state) return null;
      try {
        return "module" in state ? render(state.module) : failure(state.error);
      } catch (error) {
        reportError(error);
        return failure(error);
      }
    },
  );
}
