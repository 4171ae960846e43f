// A call is allowed for one account, and may then wait for a session or a sign-in that belongs to another.
import { areDifferent } from "../auth/account.ts";
import { BridgeError } from "../base/errors.ts";
import type { Call } from "./call.ts";
import { RemoteServer } from "./remote-server.ts";

/** Notes the accounts that a call reaches now. The function that it gives throws once one of them has ended. */
export function sameAccountCheck({ tool, reached }: Call): () => void {
  const noted = [tool.source, ...reached]
    .filter((source) => source instanceof RemoteServer)
    .map(({ auth }) => ({ auth, account: auth.account.peek(), ended: auth.ended.peek() }));
  return () => {
    if (
      noted.some(
        ({ auth, account, ended }) => auth.ended.peek() !== ended || areDifferent(account, auth.account.peek()),
      )
    )
      throw new BridgeError("sign-in-failed", "The server's account changed meanwhile, so this call was not sent.");
  };
}
