// Whose credentials they are, where they say so. Claims are not verified, so they only ever take permissions away.
import { asRecord, type JsonObject } from "../base/json.ts";
import { shortHash } from "../base/names.ts";
import { fromBase64 } from "../base/text.ts";
import type { HeldCredentials } from "./store.ts";

/** A JSON web token's claims, or none for any other text. */
export function claimsIn(token: unknown): JsonObject {
  try {
    const payload = String(token).split(".")[1]!;
    return asRecord(JSON.parse(fromBase64(payload.replaceAll("-", "+").replaceAll("_", "/"))));
  } catch {
    return {};
  }
}

export function claimsOf({ grant, credentials }: HeldCredentials): JsonObject {
  const { bearer, basic, headers } = credentials ?? {};
  // A user name without a password is a key.
  if (!grant && basic?.password) return { sub: basic.username };
  return grant?.claims ?? claimsIn(grant?.accessToken ?? bearer ?? headers?.authorization);
}

/** Tells accounts apart without naming them, so it may be stored. Empty where the credentials do not say. */
export function accountOf(held: HeldCredentials): string {
  const { iss, sub } = claimsOf(held);
  return sub ? shortHash(JSON.stringify([iss, sub])) : "";
}

/** Whether two accounts are provably not the same. */
export function areDifferent(one: string | undefined, other: string | undefined): boolean {
  return !!one && !!other && one !== other;
}
