// The Fetch standard's rules on what a page may send to, and read from, another origin.
// https://fetch.spec.whatwg.org/#http-cors-protocol

/** Names are in lower case. */
export type LowerCaseHeaders = Record<string, string | undefined>;

const FORBIDDEN_HEADER =
  /^(?:accept-(?:charset|encoding)|access-control-request-.*|connection|content-length|cookie2?|date|dnt|expect|host|keep-alive|origin|referer|set-cookie|te|trailer|transfer-encoding|upgrade|user-agent|via|proxy-.*|sec-.*|x-(?:http-)?method(?:-override)?)$/;
const SIMPLE_TYPE = /^\s*(?:application\/x-www-form-urlencoded|multipart\/form-data|text\/plain)\s*(?:;|$)/i;
const ALWAYS_READABLE = /^(?:cache-control|content-(?:language|length|type)|expires|last-modified|pragma)$/;

export const isForbiddenHeader = (name: string): boolean => FORBIDDEN_HEADER.test(name);

export const isSimpleMethod = (method: string): boolean => /^(?:GET|HEAD|POST)$/.test(method);

export function isSimpleHeader(name: string, value = ""): boolean {
  if (value.length > 128) return false;
  return name === "content-type" ? SIMPLE_TYPE.test(value) : /^(?:accept|(?:accept|content)-language)$/.test(name);
}

/** A wildcard counts only for a request without credentials. */
function lists(header: string | undefined, item: string, withCredentials: boolean): boolean {
  const items = (header ?? "").split(",").map((entry) => entry.trim().toLowerCase());
  return items.includes(item.toLowerCase()) || (items.includes("*") && !withCredentials && item !== "authorization");
}

export function allowsOrigin(response: LowerCaseHeaders, origin: string, withCredentials: boolean): boolean {
  const allowed = response["access-control-allow-origin"];
  if (!withCredentials) return allowed === "*" || allowed === origin;
  return allowed === origin && response["access-control-allow-credentials"] === "true";
}

export function allowsRequest(
  preflight: LowerCaseHeaders,
  method: string,
  names: string[],
  withCredentials: boolean,
): boolean {
  return (
    (isSimpleMethod(method) || lists(preflight["access-control-allow-methods"], method, withCredentials)) &&
    names.every((name) => lists(preflight["access-control-allow-headers"], name, withCredentials))
  );
}

export function isReadableHeader(name: string, response: LowerCaseHeaders, withCredentials: boolean): boolean {
  return ALWAYS_READABLE.test(name) || lists(response["access-control-expose-headers"], name, withCredentials);
}
