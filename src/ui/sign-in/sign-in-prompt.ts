import { computed } from "@preact/signals-core";
import { areDifferent } from "../../auth/account.ts";
import type { ServerAuth } from "../../auth/types.ts";
import { abortable } from "../../base/async.ts";
import { button, fold } from "../kit/controls.ts";
import { dialogActions, showDialog } from "../kit/dialog.ts";
import { el, watch } from "../kit/dom.ts";
import { credentialsForm } from "./credentials-form.ts";
import { authStatus, rememberBox } from "./status.ts";

export interface SignInPrompt {
  serverName: string;
  auth: ServerAuth;
  signal: AbortSignal;
  parent?: ParentNode;
}

interface OpenPrompt {
  answer: Promise<boolean>;
  waiting: number;
  dismiss: AbortController;
  /** These two are as they were when the prompt opened. */
  ended: unknown;
  account: string;
}

const open = new WeakMap<ServerAuth, OpenPrompt>();

/** Whether a call is waiting for the sign-in that has just happened, and will go on under it. */
export function isAwaitedSignIn(auth: ServerAuth): boolean {
  const prompt = open.get(auth);
  if (!prompt?.waiting || !auth.identity.peek()) return false;
  return prompt.ended === auth.ended.peek() && !areDifferent(prompt.account, auth.account.peek());
}

async function show({ serverName, auth, parent }: SignInPrompt, signal: AbortSignal): Promise<boolean> {
  const before = auth.identity.peek();
  // The person may sign in through this dialog, through the panel behind it, or in another tab.
  const signedIn = computed(() => auth.identity.value !== before && auth.identity.value !== "");
  const answer = await showDialog<boolean>({
    title: `Sign in to ${serverName}`,
    signal,
    parent,
    body: (close) => {
      watch(() => {
        if (signedIn.value) queueMicrotask(() => close(true));
      });
      return [
        el("p", {}, `A call to ${new URL(auth.url).host} is waiting, and goes on once you have signed in.`),
        authStatus(auth),
        fold("Use a token or key instead", () => credentialsForm(auth)),
        rememberBox(auth),
        dialogActions(
          button("Cancel", () => close(false)),
          button("Sign in", () => auth.signIn(), { class: "primary", autofocus: true }),
        ),
      ];
    },
  });
  // Where only the caller gave up, the person may still be typing in the provider's window.
  if (!answer && !signal.aborted) auth.cancelSignIn();
  return answer === true;
}

/** Resolves to whether the person signed in. Calls that wait on one server share one dialog. */
export async function promptSignIn(request: SignInPrompt): Promise<boolean> {
  const { auth, signal } = request;
  if (signal.aborted) return false;
  let prompt = open.get(auth);
  if (!prompt || prompt.dismiss.signal.aborted) {
    const dismiss = new AbortController();
    prompt = {
      answer: show(request, dismiss.signal),
      waiting: 0,
      dismiss,
      ended: auth.ended.peek(),
      account: auth.account.peek(),
    };
    open.set(auth, prompt);
  }
  prompt.waiting++;
  const answer = await abortable(prompt.answer, signal).catch(() => false);
  prompt.waiting--;
  if (prompt.waiting === 0) prompt.dismiss.abort();
  return answer;
}
