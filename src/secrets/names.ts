// What counts as a secret, and how one is hidden.
import { alternatives, childSchemas } from "../schema/read.ts";
import { isRecord, type JsonObject } from "../base/json.ts";
import { words } from "../base/text.ts";

export const MASK = "••••••";

const SECRET_NAME =
  /(?:^| )(?:pass(?:word|wd|phrase|code)|pwd|secret|credentials?|authorization|cookie|bearer|cvv|cvc|otp|apikey|(?:api|access|private|secret|account|subscription|license) key|connection string|code verifier|client assertion|(?<!(?:page|next|continuation|progress|input|output|max|skip|sync|from|to) )token)(?: value)?$/;

/** Whether a field, header or query parameter of this name is likely to hold a secret. */
export function looksSecret(name: string): boolean {
  return SECRET_NAME.test(words(name).join(" "));
}

/** Headers and variables often come as pairs, such as `{ name: "Authorization", value: "…" }`. */
export function isSecretEntry(parent: JsonObject, key: string): boolean {
  const label = parent.name ?? parent.key;
  return looksSecret(key === "value" && typeof label === "string" ? label : key);
}

/** A tool that stores a secret often calls it just `value`, and says the rest in the description. */
const SECRET_VALUE = /^(?:the )?(?:value\b[^.]{0,30}\b(?:secret|password)|(?:secret|password)(?:'s)? value)\b/i;

export function isMarkedSecret({ format, writeOnly, description }: JsonObject): boolean {
  return (
    format === "password" || writeOnly === true || (typeof description === "string" && SECRET_VALUE.test(description))
  );
}

/** A copy of a JSON value with each secret masked, by its name or by its schema's word. `found` gets what was masked. */
export function maskSecrets(root: unknown, schema: JsonObject = {}, found: unknown[] = []): unknown {
  function visit(value: unknown, schemas: JsonObject[], named: boolean): unknown {
    const secret = named || schemas.some(isMarkedSecret);
    if (Array.isArray(value)) {
      const items = childSchemas(schemas, 0, schema);
      return value.map((item) => visit(item, items, secret));
    }
    if (isRecord(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [
          key,
          visit(item, childSchemas(schemas, key, schema), secret || isSecretEntry(value, key)),
        ]),
      );
    }
    if (!secret || value === undefined || value === null || typeof value === "boolean") return value;
    found.push(value);
    return MASK;
  }
  return visit(root, alternatives(schema, schema), false);
}

const QUERY_PAIR = /([?&])([^=&#]+)=[^&#\s"']*/g;

function isSecretParameter(name: string): boolean {
  return looksSecret(name) || /^(?:key|sig|auth|session_?id)$/i.test(name);
}

/** Some servers take their key in the query string. Show URLs through this. */
export function maskUrl(text: string): string {
  if (!text.includes("?")) return text;
  return text.replace(QUERY_PAIR, (pair, separator: string, name: string) =>
    isSecretParameter(name) ? `${separator}${name}=${MASK}` : pair,
  );
}

/** A long run of letters and digits that is not made of words. */
function looksRandom(part: string): boolean {
  const runs = part.length >= 20 ? (part.match(/[A-Za-z\d]+/g) ?? []) : [];
  return runs.some((run) => run.length >= 8 && /\d|[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]/.test(run));
}

/** Some hosts hand out URLs whose path is the key. Use this for a server's address in whatever may leave the page. */
export function maskAddress(address: string): string {
  const origin = /^\w+:\/\/[^/]*/.exec(address)?.[0] ?? address;
  return (
    origin + maskUrl(address.slice(origin.length)).replace(/[^/?&=]+/g, (part) => (looksRandom(part) ? MASK : part))
  );
}

/** The keys in a URL's query that are long enough to be told from ordinary words. */
export function secretsInUrl(url: string): string[] {
  return [...new URL(url).searchParams]
    .filter(([name, value]) => isSecretParameter(name) && value.length >= 8)
    .map(([, value]) => value);
}
