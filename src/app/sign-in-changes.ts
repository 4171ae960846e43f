// Noticing that whoever a server takes the person for may have changed.
import type { ServerAuth } from "../auth/types.ts";

/** Tells of each later change, with whether there were credentials before it. Returns the function that stops it. */
export function onTenureChange({ tenure }: ServerAuth, listener: (hadCredentials: boolean) => void): () => void {
  let last = tenure.peek();
  return tenure.subscribe((now) => {
    const before = last;
    last = now;
    if (now !== before) listener(before !== "");
  });
}
