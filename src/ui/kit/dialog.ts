import { deferred, onAbort } from "../../base/async.ts";
import { el, scoped, uniqueId, type Child } from "./dom.ts";

export interface DialogOptions<T> {
  title: Child;
  /** `close(value)` ends the dialog with an answer. */
  body: (close: (value?: T) => void) => Child;
  /** Closes the dialog with no answer. */
  signal?: AbortSignal;
  /** Where the dialog goes. The library passes its shadow root. */
  parent?: ParentNode;
  wide?: boolean;
  /** Ends with a Done button, for a dialog that asks nothing. */
  dismissable?: boolean;
}

/** Shows a modal dialog. It resolves to `undefined` on Escape or abort. */
export function showDialog<T = void>(options: DialogOptions<T>): Promise<T | undefined> {
  const answer = deferred<T | undefined>();
  const titleId = uniqueId("dialog");
  // Settled here, not from the `close` event, which a hidden tab holds back.
  const close = (value?: T): void => {
    dialog.close();
    dialog.remove();
    dispose();
    answer.resolve(value);
  };
  const [dialog, dispose] = scoped(() =>
    el(
      "dialog",
      {
        class: options.wide ? "wide" : undefined,
        "aria-labelledby": titleId,
        "data-gangway": true,
        oncancel: () => close(),
      },
      el("h2", { id: titleId }, options.title),
      options.body(close),
      options.dismissable && dialogActions(el("button", { onclick: () => close() }, "Done")),
    ),
  );
  (options.parent ?? document.body).append(dialog);
  dialog.showModal();
  const stopListening = onAbort(options.signal, close);
  return answer.promise.finally(stopListening);
}

/** The row of buttons that ends a dialog. */
export function dialogActions(...buttons: Child[]): HTMLElement {
  return el("div", { class: "row actions" }, buttons);
}

export async function confirmAction(title: string, message: Child, action: string): Promise<boolean> {
  const answer = await showDialog<boolean>({
    title,
    body: (close) => [
      el("p", {}, message),
      dialogActions(
        el("button", { onclick: () => close(false) }, "Cancel"),
        el("button", { class: "danger", onclick: () => close(true) }, action),
      ),
    ],
  });
  return answer === true;
}
