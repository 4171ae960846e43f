import { onTenureChange } from "../../app/sign-in-changes.ts";
import type { ServerAuth } from "../../auth/types.ts";
import { onCleanup } from "../kit/dom.ts";

/** Runs at each change of sign-in or credential, for as long as the view that is being built lasts. */
export function onSignInChange(auth: ServerAuth, listener: (hadCredentials: boolean) => void): void {
  onCleanup(onTenureChange(auth, listener));
}
