// Answering what a server asks of the client: by its own request before 2026, and inside a result since.
import { isRecord, type JsonObject } from "../base/json.ts";
import type { Elicitation, ElicitationAnswer } from "../base/protocol.ts";
import { RPC_CODES, RpcError } from "./jsonrpc.ts";

export type Elicit = (request: Elicitation, signal?: AbortSignal) => Promise<ElicitationAnswer>;

export function readElicitation({ mode = "form", message, requestedSchema, url }: JsonObject): Elicitation {
  const text = typeof message === "string" ? message : "";
  if (mode === "form" && isRecord(requestedSchema)) return { mode, message: text, requestedSchema };
  if (mode === "url" && typeof url === "string") return { mode, message: text, url };
  throw new RpcError({
    code: RPC_CODES.invalidParams,
    message: "An elicitation needs a requestedSchema, or a url in url mode.",
  });
}

/** Roots and sampling are deprecated, and are not among our capabilities. */
export async function answerRequest(
  method: unknown,
  params: JsonObject,
  elicit: Elicit | undefined,
  signal?: AbortSignal,
): Promise<JsonObject> {
  if (method === "ping") return {};
  if (method === "elicitation/create" && elicit) return elicit(readElicitation(params), signal);
  throw new RpcError({ code: RPC_CODES.methodNotFound, message: `This client does not offer ${String(method)}.` });
}

/** Asks in turn, and gives the `inputResponses` for a result's `inputRequests`. */
export async function answerInputs(
  inputRequests: JsonObject,
  elicit: Elicit | undefined,
  signal?: AbortSignal,
): Promise<JsonObject> {
  const answers: [string, JsonObject][] = [];
  for (const [key, request] of Object.entries(inputRequests)) {
    const { method, params } = isRecord(request) ? request : ({} as JsonObject);
    answers.push([key, await answerRequest(method, isRecord(params) ? params : {}, elicit, signal)]);
  }
  return Object.fromEntries(answers);
}
