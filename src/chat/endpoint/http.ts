// Reaching an OpenAI-compatible endpoint, and saying what went wrong.
import { BridgeError } from "../../base/errors.ts";
import { tryParseJson, valueAt } from "../../base/json.ts";
import type { Fetch } from "../../base/protocol.ts";
import { maskEchoes } from "../../secrets/echoes.ts";
import { clip } from "../../base/text.ts";
import { isLocalHost, readTypedUrl } from "../../base/url.ts";

export interface Address {
  /** The API's base, such as `http://localhost:11434/v1`. */
  url: string;
  key: string;
}

export interface Endpoint extends Address {
  model: string;
  contextTokens: number;
}

const LIST_TIMEOUT_MS = 15_000;
const MIN_WINDOW = 2000;

/** Reads an address and key as people paste them: a bare host, the base or one of its routes, and a whole header. */
export function readAddress(typedUrl: string, typedKey: string): Address {
  if (!typedUrl.trim()) throw new BridgeError("bad-url", "Enter the endpoint's URL, such as http://localhost:11434.");
  const url = new URL(readTypedUrl(typedUrl));
  if (url.search) throw new BridgeError("bad-url", 'Leave out the part from "?". A key goes in the API key field.');
  const base = url.pathname
    .replace(/\/+$/, "")
    .replace(/\/(?:chat\/completions|models)$|^\/api\/(?:chat|generate)$/, "");
  const key = typedKey.replace(/^[\s"']*(?:authorization:\s*)?(?:bearer\s+)?|[\s"']+$/gi, "");
  if (/[^!-~]/.test(key))
    throw new BridgeError("bad-input", "The API key holds a space or an odd character. Copy it again.");
  if (key && url.protocol === "http:" && !isLocalHost(url.hostname) && url.hostname.includes(".")) {
    throw new BridgeError("bad-url", "Over http the API key would travel unencrypted. Use https.");
  }
  return { url: url.origin + (base || "/v1"), key };
}

/** The endpoint's own words for a failure. Some repeat the key in them. */
export function complaint(body: string, { key }: Address): string {
  const json = tryParseJson(body);
  const said = [["error", "message"], ["error"], ["message"], ["detail"]].map((path) => valueAt(json, path));
  const text = said.find((each) => typeof each === "string") ?? body;
  return clip(maskEchoes(text, [key]).trim(), 300);
}

function adviceFor(status: number): string {
  if (status === 401 || status === 403) return "Check the API key in the model settings.";
  if (status === 404) return "Check the URL and the model's name.";
  return "";
}

export async function requestEndpoint(
  fetch: Fetch,
  address: Address,
  route: string,
  init: RequestInit,
): Promise<Response> {
  const headers = {
    ...(init.body ? { "content-type": "application/json" } : {}),
    ...(address.key ? { authorization: `Bearer ${address.key}` } : {}),
  };
  const { host } = new URL(address.url);
  // A redirect would take the messages somewhere other than where the page says that they go.
  const response = await fetch(address.url + route, { ...init, headers, redirect: "error", credentials: "omit" }).catch(
    (cause: unknown) => {
      const advice =
        "Check that it is running, does not redirect, and allows this page's origin (in Ollama, OLLAMA_ORIGINS).";
      throw new BridgeError("unreachable", `Could not reach ${host}. ${advice}`, { cause });
    },
  );
  if (response.ok) return response;
  const advice = adviceFor(response.status);
  const said = complaint(await response.text(), address);
  throw new BridgeError("http", `${host} answered ${response.status}: ${said}\n${advice}`.trim());
}

export async function listModels(fetch: Fetch, address: Address): Promise<string[]> {
  const response = await requestEndpoint(fetch, address, "/models", { signal: AbortSignal.timeout(LIST_TIMEOUT_MS) });
  const models = valueAt(tryParseJson(await response.text()), ["data"]);
  const names = (Array.isArray(models) ? models : []).map((model) => valueAt(model, ["id"]));
  return names.filter((name) => typeof name === "string");
}

/** Reads a number of tokens: `8192`, `32,768` or `128k`. */
export function readWindow(typed: string): number {
  const [, digits, thousands] = /^(\d+)(k)?$/i.exec(typed.replace(/[\s_]|[,.](?=\d{3})|tokens/g, "")) ?? [];
  const tokens = Number(digits) * (thousands ? 1000 : 1);
  if (tokens >= MIN_WINDOW) return tokens;
  throw new BridgeError("bad-input", `The context window must be a number of tokens, ${MIN_WINDOW} or more.`);
}
