// A server list's headers, joined with the credentials that a server already has.
import { headersFor } from "../auth/credentials.ts";
import type { ServerAuth } from "../auth/types.ts";

/** Sets these headers, by their lower-case names, and takes away those set to `undefined`. The rest stays. */
export function changeHeaders(auth: ServerAuth, changes: Record<string, string | undefined>): void {
  const { headers, ...typed } = auth.credentials.peek();
  const isUntouched = ([kind, value]: [string, unknown]): boolean =>
    !Object.keys(headersFor({ [kind]: value })).some((name) => changes[name] !== undefined);
  const joined = Object.entries({ ...headersFor({ headers }), ...changes }).filter(([, value]) => value !== undefined);
  auth.setCredentials({
    ...Object.fromEntries(Object.entries(typed).filter(isUntouched)),
    headers: Object.fromEntries(joined) as Record<string, string>,
  });
}

/** An import replaces nothing that was typed, signed in for or remembered. Gives the names that it left out. */
export function importHeaders(auth: ServerAuth, headers: Record<string, string>): string[] {
  const sent = auth.headers.peek();
  const replaceable = auth.remember.peek() ? {} : headersFor({ headers: auth.credentials.peek().headers });
  const isTaken = (name: string): boolean => name in sent && sent[name] !== replaceable[name];
  const offered = Object.entries(headers).filter(([name, value]) => sent[name] !== value);
  changeHeaders(auth, Object.fromEntries(offered.filter(([name]) => !isTaken(name))));
  return offered.map(([name]) => name).filter(isTaken);
}
