// A call is allowed for one account, and may wait, for consent, a session or a sign-in, while that changes.
import { areDifferent } from "../auth/account.ts";
import { BridgeError } from "../base/errors.ts";
import type { Call } from "./call.ts";
import { RemoteServer } from "./remote-server.ts";

/**
 * Notes the sign-ins that a call reaches now. The function that it gives throws once one of them has changed.
 * After a sign-in that the call itself asked for, only a sign-out or a provably different account counts.
 */
export function sameAccountCheck({ tool, reached }: Call): NonNullable<Call["checkAccount"]> {
  const noted = [tool.source, ...reached]
    .filter((source) => source instanceof RemoteServer)
    .map(({ auth }) => ({ auth, account: auth.account.peek(), ended: auth.ended.peek(), tenure: auth.tenure.peek() }));
  return (hasSignedIn = false) => {
    for (const { auth, account, ended, tenure } of noted) {
      const hasEnded = auth.ended.peek() !== ended || areDifferent(account, auth.account.peek());
      const wasReplaced = tenure !== "" && tenure !== auth.tenure.peek() && !hasSignedIn;
      if (hasEnded || wasReplaced)
        throw new BridgeError("sign-in-failed", "The server's account changed meanwhile, so this call was not sent.");
    }
  };
}
