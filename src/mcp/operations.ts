// Calling a tool, getting a prompt, reading a resource: each may take several round trips.
import { sleep } from "../base/async.ts";
import { BridgeError, hasCode, messageOf } from "../base/errors.ts";
import { isRecord, jsonSize, valueAt, type JsonObject } from "../base/json.ts";
import type { CallToolResult, GetPromptResult, ReadResourceResult, Tool } from "../base/protocol.ts";
import type { Connection, SendOptions } from "./connection.ts";
import { answerInputs, readElicitation } from "./elicitation.ts";
import { parameterHeaders, type HeaderMap } from "./headers.ts";
import { HttpError, isRpcError, RPC_CODES } from "./jsonrpc.ts";
import { followTask, interrupted } from "./tasks.ts";

const MAX_ROUNDS = 30;
const PROBE_SILENCE_MS = 3000;
const TASK_TTL_MS = 3_600_000;

/** 2025-11-25's way to say "send the person to these pages, then ask me again". */
async function visitRequiredPages(connection: Connection, error: unknown, signal?: AbortSignal): Promise<void> {
  const pages = isRpcError(error, RPC_CODES.urlElicitationRequired) && valueAt(error.data, ["elicitations"]);
  if (!Array.isArray(pages) || pages.length === 0 || !connection.elicit) throw error;
  for (const page of pages.filter(isRecord)) {
    if ((await connection.elicit(readElicitation(page), signal)).action !== "accept") throw error;
  }
}

/** Sends a request, and again with the person's answers for as long as the server asks for input. */
async function converse(
  connection: Connection,
  method: string,
  params: JsonObject,
  options: SendOptions,
): Promise<{ result: JsonObject; rounds: number }> {
  const { signal } = options;
  let input: JsonObject = {};
  for (let rounds = 1; rounds <= MAX_ROUNDS; rounds++) {
    let result: JsonObject;
    try {
      result = await connection.request(method, { ...params, ...input }, options);
    } catch (error) {
      if ("requestState" in input) throw interrupted(error, signal);
      await visitRequiredPages(connection, error, signal);
      continue;
    }
    const { resultType = "complete", inputRequests, requestState } = result;
    if (resultType === "complete" || (resultType === "task" && method === "tools/call")) return { result, rounds };
    if (resultType !== "input_required")
      throw new BridgeError(
        "bad-reply",
        `The server answered with an unknown resultType, ${JSON.stringify(resultType)}.`,
      );
    input = { requestState };
    if (isRecord(inputRequests)) input.inputResponses = await answerInputs(inputRequests, connection.elicit, signal);
    else await sleep(rounds * 50, signal);
  }
  throw new BridgeError("limit", `The server asked for more input ${MAX_ROUNDS} times without finishing.`);
}

/** Whether a failure leaves it open that the server ran the request. */
function mayHaveRun(error: unknown): boolean {
  return (
    hasCode(error, "network", "stream-cut", "timeout", "bad-reply", "limit") ||
    (error instanceof HttpError && error.status >= 500)
  );
}

function readToolResult(result: JsonObject, warn: (message: string) => void): CallToolResult {
  const { content, structuredContent, isError, _meta } = result;
  if (!Array.isArray(content)) warn("A tools/call result has no content array.");
  const blocks = [content ?? []]
    .flat()
    .map((block: unknown) => (typeof block === "string" ? { type: "text", text: block } : block));
  return {
    content: blocks.filter((block) => isRecord(block) && typeof block.type === "string"),
    ...(structuredContent !== undefined && { structuredContent }),
    ...(isError === true && { isError }),
    ...(isRecord(_meta) && { _meta }),
  } as CallToolResult;
}

/** Which of these headers a 2026 server's CORS rules keep a page from sending, found with a harmless request. */
export async function refusedHeaders(connection: Connection, names: string[]): Promise<string[]> {
  const passes = (headers: HeaderMap): Promise<boolean> =>
    connection.request("server/discover", {}, { headers, silenceMs: PROBE_SILENCE_MS }).then(
      () => true,
      (error: unknown) => hasCode(error, "rpc", "http"),
    );
  const distinct = [...new Set(names)];
  const passed = await Promise.all(distinct.map((name) => passes({ [name]: "probe" })));
  return passed.includes(false) && (await passes({})) ? distinct.filter((_name, index) => !passed[index]) : [];
}

/** Never repeats a call that may have run: that is an `outcome-unknown` error. */
export async function callTool(
  connection: Connection,
  tool: Tool,
  args: JsonObject,
  options: SendOptions & { onClosedByCors?: () => void } = {},
): Promise<CallToolResult> {
  const info = connection.info.peek();
  const headers = info?.era === "stateless" ? parameterHeaders(tool.inputSchema, args) : undefined;
  const asTask =
    tool.execution?.taskSupport === "required" && valueAt(info, ["capabilities", "tasks", "requests", "tools", "call"]);
  const params = { name: tool.name, arguments: args, ...(asTask ? { task: { ttl: TASK_TTL_MS } } : undefined) };
  try {
    // Asking for progress lets a long call outlast the limit on silence, whether or not anyone shows it.
    const { result } = await converse(connection, "tools/call", params, { onProgress: () => {}, ...options, headers });
    const task = result.resultType === "task" ? result : asTask && result.task;
    return readToolResult(isRecord(task) ? await followTask(connection, task, options) : result, connection.warn);
  } catch (cause) {
    // These are what a server says to a client whose copy of the tool is out of date.
    if (isRpcError(cause, RPC_CODES.headerMismatch, RPC_CODES.invalidParams, RPC_CODES.methodNotFound))
      await connection.refresh("tools");
    if (isRpcError(cause, RPC_CODES.headerMismatch)) {
      throw new BridgeError(
        "rpc",
        `${cause.message}\nThe call was not run. The tool has been listed again, so call it again.`,
        { cause },
      );
    }
    if (!mayHaveRun(cause)) throw cause;
    const refused =
      headers && hasCode(cause, "network")
        ? await refusedHeaders(connection, ["mcp-name", ...Object.keys(headers)])
        : [];
    if (refused.length > 0) options.onClosedByCors?.();
    const hint =
      refused.length > 0
        ? ` Its Access-Control-Allow-Headers lacks ${refused.join(", ")}, which is the likely cause.`
        : "";
    const advice = "The call may have run. Check its effect before calling again.";
    throw new BridgeError("outcome-unknown", `Outcome unknown. ${messageOf(cause)}${hint} ${advice}`, { cause });
  }
}

function recordsIn(result: JsonObject, key: string, method: string): JsonObject[] {
  const items = result[key];
  if (!Array.isArray(items)) throw new BridgeError("bad-reply", `The result of ${method} has no "${key}" array.`);
  return items.filter(isRecord);
}

export async function getPrompt(
  connection: Connection,
  name: string,
  args: Record<string, string>,
  options: SendOptions = {},
): Promise<GetPromptResult> {
  const { result } = await converse(connection, "prompts/get", { name, arguments: args }, options);
  return {
    ...result,
    messages: recordsIn(result, "messages", "prompts/get").filter(({ content }) => isRecord(content)),
  } as GetPromptResult;
}

/** Follows the server's `ttlMs` unless `fresh` is set. */
export async function readResource(
  connection: Connection,
  uri: string,
  options: SendOptions & { fresh?: boolean } = {},
): Promise<ReadResourceResult> {
  const cache = connection.resourceCache;
  const cached = options.fresh ? undefined : cache.get(uri);
  if (cached) return cached.value;
  const { epoch } = cache;
  const { result, rounds } = await converse(connection, "resources/read", { uri }, options);
  const read = { ...result, contents: recordsIn(result, "contents", "resources/read") } as ReadResourceResult;
  // A result that depends on the person's answers must not be cached, nor one that a change has overtaken.
  if (rounds === 1 && epoch === cache.epoch && typeof result.ttlMs === "number")
    cache.set(uri, read, jsonSize(read), result.ttlMs);
  return read;
}

export type CompletionTarget = { type: "ref/prompt"; name: string } | { type: "ref/resource"; uri: string };

/** Suggestions for an argument, given the others. A server that offers none gives an empty list. */
export async function complete(
  connection: Connection,
  ref: CompletionTarget,
  argument: { name: string; value: string },
  others: Record<string, string>,
  signal?: AbortSignal,
): Promise<string[]> {
  const info = connection.info.peek();
  // The capability came with 2025-03-26; before it, one just asked.
  if (!info?.capabilities.completions && info?.protocolVersion !== "2024-11-05") return [];
  const result = await connection.request(
    "completion/complete",
    { ref, argument, context: { arguments: others } },
    { signal },
  );
  return [valueAt(result, ["completion", "values"])].flat().filter((value) => typeof value === "string");
}
