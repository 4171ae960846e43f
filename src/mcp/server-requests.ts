// Answering what a server asks of the client: by its own request before 2026, and inside a result since.
import { asRecord, isRecord, valueAt, type JsonObject } from "../base/json.ts";
import type { Elicitation, ElicitationAnswer } from "../base/protocol.ts";
import { RPC_CODES, RpcError } from "./jsonrpc.ts";

export type Elicit = (request: Elicitation, signal?: AbortSignal) => Promise<ElicitationAnswer>;

function readElicitation({ mode = "form", message, requestedSchema, url }: JsonObject): Elicitation {
  const text = typeof message === "string" ? message : "";
  if (mode === "form" && isRecord(requestedSchema)) return { mode, message: text, requestedSchema };
  if (mode === "url" && typeof url === "string") return { mode, message: text, url };
  throw new RpcError({
    code: RPC_CODES.invalidParams,
    message: "An elicitation needs a requestedSchema, or a url in url mode.",
  });
}

interface Handler {
  /** What the client declares, so that servers know that they may ask. */
  capabilities?: JsonObject;
  answer(params: JsonObject, signal?: AbortSignal): Promise<JsonObject>;
}

export class ServerRequests {
  /** By method. Roots and sampling are deprecated, and have no entry. */
  readonly #handlers = new Map<unknown, Handler>();

  constructor(elicit?: Elicit) {
    this.#handlers.set("ping", { answer: async () => ({}) });
    if (elicit) {
      this.#handlers.set("elicitation/create", {
        capabilities: { elicitation: { form: {}, url: {} } },
        answer: (params, signal) => elicit(readElicitation(params), signal),
      });
    }
  }

  get capabilities(): JsonObject {
    return Object.assign({}, ...Array.from(this.#handlers.values(), ({ capabilities }) => capabilities));
  }

  handles(method: string): boolean {
    return this.#handlers.has(method);
  }

  async answer(method: unknown, params: unknown, signal?: AbortSignal): Promise<JsonObject> {
    const handler = this.#handlers.get(method);
    if (handler) return handler.answer(asRecord(params), signal);
    throw new RpcError({ code: RPC_CODES.methodNotFound, message: `This client does not offer ${String(method)}.` });
  }

  /** Asks in turn, and gives the `inputResponses` for a result's `inputRequests`. */
  async answerAll(inputRequests: JsonObject, signal?: AbortSignal): Promise<JsonObject> {
    const answers: [string, JsonObject][] = [];
    for (const [key, request] of Object.entries(inputRequests)) {
      answers.push([key, await this.answer(valueAt(request, ["method"]), valueAt(request, ["params"]), signal)]);
    }
    return Object.fromEntries(answers);
  }
}
