// What the prompt and the panel both show: where signing in stands, and the way on.
import { nameIn } from "../../auth/oauth/claims.ts";
import type { AuthState, Remedy, ServerAuth } from "../../auth/types.ts";
import { clip } from "../../base/text.ts";
import { button, checkbox, facts, notice } from "../kit/controls.ts";
import { el, swap, type Child } from "../kit/dom.ts";

function factList(pairs: Remedy["facts"] = []): Child {
  const rows = pairs.map(([name, value]) => [name, el("code", {}, value)]);
  return rows.length > 0 && el("div", { class: "auth-facts" }, facts(Object.fromEntries(rows)));
}

/** Who the credentials say that they are for. A typed user name may be a key, so it is not shown. */
function holderOf({ claims, credentials }: ServerAuth): string {
  const { sub } = claims.value;
  const id = typeof sub === "string" && !credentials.value.basic ? sub : "";
  return clip((nameIn(claims.value) ?? id).replace(/\p{C}/gu, ""), 100);
}

function describe(auth: ServerAuth, state: AuthState): Child {
  switch (state.status) {
    case "none":
      return el("p", { class: "soft" }, "You are not signed in, and no credentials are sent.");
    case "manual":
      return notice(
        "good",
        () => `The saved credentials${holderOf(auth) && ` of ${holderOf(auth)}`} go with each request.`,
      );
    case "needs-sign-in":
      return notice("warn", state.message);
    case "signing-in":
      return notice(
        "accent",
        state.at
          ? `Finish signing in at ${state.at}, in the window that opened. If it has gone or shows an error, press Sign in again.`
          : "Looking up how this server signs you in…",
      );
    case "signed-in": {
      const until = state.expiresAt === undefined ? "The provider ends it" : new Date(state.expiresAt).toLocaleString();
      return notice(
        "good",
        () => `You are signed in${holderOf(auth) && ` as ${holderOf(auth)}`}.`,
        factList([
          ["Provider", state.issuer],
          ["Scope", state.scope || "The provider's default"],
          state.renews ? ["Token", "Renews by itself"] : ["Good until", until],
        ]),
      );
    }
    case "failed": {
      const { offer } = state;
      const accept = (): Promise<boolean> => {
        auth.setSettings({ ...auth.settings.peek(), ...offer?.settings });
        return auth.signIn();
      };
      return notice(
        "bad",
        state.message,
        factList(state.facts),
        offer && button(offer.label, accept, { class: "auth-offer" }),
      );
    }
  }
}

export function authStatus(auth: ServerAuth): HTMLElement {
  const shown = swap(
    () => auth.state.value,
    (state) => describe(auth, state),
  );
  return el("div", { "aria-live": "polite" }, shown);
}

export function rememberBox(auth: ServerAuth): HTMLElement {
  return checkbox("Remember on this device", auth.remember, (remember) => auth.setRemember(remember));
}
