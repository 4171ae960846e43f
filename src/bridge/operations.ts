// Resource reads, prompts and raw requests. Each passes the pipeline as a tool's call does, in the form of one.
import { isRecord, type JsonObject } from "../base/json.ts";
import { qualifiedName } from "../base/names.ts";
import type { CallToolResult, ContentBlock, GetPromptResult, ReadResourceResult } from "../base/protocol.ts";
import type { SendOptions } from "../mcp/delivery.ts";
import { RpcError } from "../mcp/jsonrpc.ts";
import { getPrompt, readResource } from "../mcp/operations.ts";
import type { Bridge } from "./bridge.ts";
import { errorCodeOf, type AuditRecord, type BridgeTool, type CallOptions } from "./call.ts";
import type { RemoteServer } from "./remote-server.ts";

/** How an operation ended. `error` is Gangway's or the server's reason where there is no result. */
export type Performed<T> = { record?: AuditRecord } & ({ result: T } | { error: string });

export interface Operation<T> {
  server: RemoteServer;
  /** What the audit log calls it. */
  name: string;
  args: JsonObject;
  readOnly: boolean;
  send: (args: JsonObject, options: SendOptions) => Promise<CallToolResult>;
  /** Gives the result its own form back. */
  unpack: (result: CallToolResult) => T;
}

const ANY_ARGUMENTS = { type: "object" };
const READ_ONLY_METHOD = /\/(?:list|read|get|discover|complete)$|^ping$/;

// As content blocks, a resource's and a prompt's parts are within reach of the redaction rules and the cap on size.

function packResource({ contents, ...rest }: ReadResourceResult): CallToolResult {
  return { ...rest, content: contents.map((resource) => ({ type: "resource", resource })) };
}

function unpackResource({ content, ...rest }: CallToolResult): ReadResourceResult {
  const toContents = (block: ContentBlock): unknown => ("resource" in block ? block.resource : { uri: "", ...block });
  return { ...rest, contents: content.map(toContents) } as ReadResourceResult;
}

function packPrompt({ messages, ...rest }: GetPromptResult): CallToolResult {
  return { ...rest, content: messages.map(({ role, content }) => ({ ...content, role })) };
}

function unpackPrompt({ content, ...rest }: CallToolResult): GetPromptResult {
  const toMessage = ({ role = "user", ...block }: JsonObject): unknown => ({ role, content: block });
  return { ...rest, messages: content.map(toMessage) } as GetPromptResult;
}

/** Follows the server's `ttlMs` unless `fresh` is set. */
export function resourceRead(server: RemoteServer, uri: string, fresh = false): Operation<ReadResourceResult> {
  return {
    server,
    name: "resources/read",
    args: { uri },
    readOnly: true,
    send: async (args, options) =>
      packResource(await readResource(server.connection, args.uri as string, { ...options, fresh })),
    unpack: unpackResource,
  };
}

export function promptGet(server: RemoteServer, name: string, values: JsonObject): Operation<GetPromptResult> {
  return {
    server,
    name: "prompts/get",
    args: { name, arguments: values },
    readOnly: true,
    send: async (args, options) =>
      packPrompt(
        await getPrompt(server.connection, args.name as string, args.arguments as Record<string, string>, options),
      ),
    unpack: unpackPrompt,
  };
}

/** A reply that has the form which its method promises is packed as that method's are, and any other as plain data. */
function packRaw(method: string, reply: JsonObject): [CallToolResult, Operation<unknown>["unpack"]] {
  const { content, contents, messages } = reply;
  const isList = (value: unknown): value is JsonObject[] => Array.isArray(value) && value.every(isRecord);
  if (method === "tools/call" && isList(content)) return [reply as CallToolResult, (result) => result];
  if (method === "resources/read" && isList(contents))
    return [packResource(reply as ReadResourceResult), unpackResource];
  if (method === "prompts/get" && isList(messages) && messages.every((message) => isRecord(message.content)))
    return [packPrompt(reply as GetPromptResult), unpackPrompt];
  // Data that was cut to size is text by then.
  const unpackData = (result: CallToolResult): unknown => result.structuredContent ?? result.content;
  return [{ content: [], structuredContent: reply }, unpackData];
}

/** Sent as it is written. A call is recorded under its tool's name, and follows that tool's redaction rules. */
export function rawRequest(server: RemoteServer, method: string, params: JsonObject): Operation<unknown> {
  const { connection } = server;
  const isCall = method === "tools/call" && typeof params.name === "string" && isRecord(params.arguments ?? {});
  let unpack: Operation<unknown>["unpack"] = (result) => result.structuredContent ?? result.content;

  async function send(args: JsonObject, options: SendOptions): Promise<CallToolResult> {
    if (method.startsWith("notifications/")) {
      await connection.notify(method, args, options);
      return { content: [], structuredContent: "Accepted." };
    }
    const callParams = params.arguments ? { ...params, arguments: args } : params;
    try {
      const [packed, unpackReply] = packRaw(
        method,
        await connection.request(method, isCall ? callParams : args, options),
      );
      unpack = unpackReply;
      return packed;
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      const structuredContent = { error: { code: error.rpcCode, message: error.reason, data: error.data } };
      return { content: [], structuredContent, isError: true };
    }
  }
  return {
    server,
    name: isCall ? (params.name as string) : method,
    args: isCall ? ((params.arguments ?? {}) as JsonObject) : params,
    readOnly: READ_ONLY_METHOD.test(method),
    send,
    unpack: (result) => unpack(result),
  };
}

/** It never throws. */
export async function perform<T>(bridge: Bridge, operation: Operation<T>, options: CallOptions): Promise<Performed<T>> {
  const { server, name, args, readOnly, send, unpack } = operation;
  const alias = server.alias.peek();
  const original = { name, inputSchema: ANY_ARGUMENTS, annotations: { readOnlyHint: readOnly } };
  const tool: BridgeTool = {
    name: qualifiedName(alias, name),
    alias,
    source: server,
    original,
    definition: original,
    send,
  };
  let record: AuditRecord | undefined;
  const result = await bridge.call(tool, args, { ...options, onRecord: (ended) => (record = ended) });
  const [reason] = result.content;
  return errorCodeOf(result) && reason?.type === "text"
    ? { record, error: reason.text }
    : { record, result: unpack(result) };
}
