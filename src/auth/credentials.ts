// From credentials as people paste them to headers, and which of their values are secret.
import { BridgeError } from "../base/errors.ts";
import { toBase64 } from "../base/text.ts";
import { credentialsIn } from "../secrets/headers.ts";
import type { HeldCredentials } from "./store.ts";
import type { Credentials } from "./types.ts";

/** Without the white space, invisible marks and quotes that come along with a copied value. */
const tidy = (text: string): string =>
  text
    .replace(/\p{Cf}/gu, "")
    .replaceAll("\u00A0", " ")
    .trim()
    .replace(/^["'“]([^"']*)["'”]$/, "$1");

export function headersFor({ bearer, apiKey, basic, headers }: Credentials): Record<string, string> {
  const pairs = Object.entries(headers ?? {});
  // A token holds no white space, so a line break in one came from the window that it was copied out of.
  const token = tidy(tidy(bearer ?? "").replace(/^(?:authorization:\s*)?(?:bearer\s+)+/i, "")).replace(/\s/g, "");
  if (apiKey) pairs.push([apiKey.header, apiKey.value]);
  if (basic) pairs.push(["authorization", `Basic ${toBase64(`${basic.username.trim()}:${basic.password}`)}`]);
  if (token) pairs.push(["authorization", `Bearer ${token}`]);
  return Object.fromEntries(
    pairs.map(([typedName, typedValue]) => {
      const name = tidy(typedName).replace(/:$/, "").toLowerCase();
      const value = tidy(typedValue);
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) {
        throw new BridgeError("bad-input", "A header's name is one word, such as X-API-Key.");
      }
      if (/[^\t -~]/.test(value)) {
        throw new BridgeError("bad-input", `The ${name} header can hold only ASCII on one line. Copy its value again.`);
      }
      return [name, value];
    }),
  );
}

/** Every secret that is held for a server. */
export function secretsIn({ credentials = {}, grant, clientSecret, client }: HeldCredentials): string[] {
  return [
    ...credentialsIn(headersFor(credentials)),
    credentials.apiKey && tidy(credentials.apiKey.value),
    credentials.basic?.password,
    grant?.accessToken,
    grant?.refreshToken,
    grant?.client.secret,
    client?.secret,
    clientSecret,
  ].filter((secret) => secret !== undefined);
}
