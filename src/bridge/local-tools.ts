// Functions of the page itself, as a source of tools like any server.
import { signal, type Signal } from "@preact/signals-core";
import { abortable, onAbort } from "../base/async.ts";
import { BridgeError, messageOf } from "../base/errors.ts";
import { isRecord, jsonEqual, parseJson, stringifyJson, type JsonObject } from "../base/json.ts";
import type { CallToolResult, Tool } from "../base/protocol.ts";
import type { SendOptions } from "../mcp/delivery.ts";
import { Secrets } from "../secrets/secrets.ts";
import { textResult, type ToolSource } from "./call.ts";
import type { ServerPolicy } from "./policy.ts";

export interface LocalTool extends Pick<
  Tool,
  "name" | "title" | "description" | "annotations" | "outputSchema" | "_meta"
> {
  inputSchema?: JsonObject;
  /** Its results may hold text that others wrote, which agents must not take for instructions. */
  untrustedContent?: boolean;
  /** Returns text, any JSON value, or a whole MCP result. What it throws becomes an error result. */
  execute(args: JsonObject, context: { signal: AbortSignal }): unknown;
}

const RESULT_KEYS = new Set(["content", "structuredContent", "isError", "_meta"]);

function toResult(value: unknown): CallToolResult {
  if (value === undefined || typeof value === "string") return textResult(value ?? "Done.");
  const text = stringifyJson(value);
  const copy = parseJson(text);
  const isResult =
    isRecord(copy) &&
    Array.isArray(copy.content) &&
    Object.keys(copy).every((key) => RESULT_KEYS.has(key)) &&
    copy.content.every((block) => isRecord(block) && "type" in block);
  return isResult ? (copy as CallToolResult) : textResult(text);
}

export class LocalTools implements ToolSource {
  readonly id: string;
  readonly remote = false;
  readonly alias: Signal<string>;
  readonly policy: Signal<ServerPolicy>;
  readonly definitions = signal<readonly Tool[]>([]);
  readonly live = signal(true);
  readonly identity = signal("");
  readonly secrets = new Secrets();
  readonly #tools = new WeakMap<Tool, LocalTool>();
  readonly #running = new Set<AbortController>();

  constructor(alias: string, policy: ServerPolicy = {}) {
    this.id = `page:${alias}`;
    this.alias = signal(alias);
    this.policy = signal(policy);
  }

  /** Adds a tool, and returns the function that removes it. */
  add(tool: LocalTool): () => void {
    if (!tool.name || typeof tool.execute !== "function")
      throw new BridgeError("bad-input", "A tool needs a name and an execute function.");
    if (this.definitions.peek().some(({ name }) => name === tool.name)) {
      throw new BridgeError("bad-input", `There is already a tool named "${tool.name}" under "${this.alias.peek()}".`);
    }
    const definition = this.#define(tool);
    this.definitions.value = [...this.definitions.peek(), definition];
    return () => (this.definitions.value = this.definitions.peek().filter((other) => other !== definition));
  }

  /** Makes these the only tools. Those whose definitions are unchanged stay registered. */
  replace(tools: LocalTool[]): void {
    const before = this.definitions.peek();
    this.definitions.value = tools.map((tool) => this.#define(tool, before));
  }

  async send(definition: Tool, args: JsonObject, options: SendOptions): Promise<CallToolResult> {
    options.beforeSend?.();
    options.onDelivery?.("unknown");
    const call = new AbortController();
    const { signal } = call;
    const release = onAbort(options.signal, () => call.abort(options.signal?.reason));
    this.#running.add(call);
    try {
      return toResult(await abortable(Promise.resolve(this.#tools.get(definition)?.execute(args, { signal })), signal));
    } catch (error) {
      signal.throwIfAborted();
      return { ...textResult(messageOf(error)), isError: true };
    } finally {
      release();
      this.#running.delete(call);
    }
  }

  close(): void {
    for (const call of this.#running) call.abort(new BridgeError("stream-cut", "The tool was withdrawn while it ran."));
  }

  #define(tool: LocalTool, reusable: readonly Tool[] = []): Tool {
    const { name, title, description, annotations, outputSchema, inputSchema } = tool;
    const _meta = tool.untrustedContent ? { ...tool._meta, "gangway/untrusted": true } : tool._meta;
    const fresh = parseJson(
      stringifyJson({
        _meta,
        name,
        title,
        description,
        annotations,
        outputSchema,
        inputSchema: { ...inputSchema, type: "object" },
      }),
    ) as Tool;
    const definition = reusable.find((old) => jsonEqual(old, fresh)) ?? fresh;
    this.#tools.set(definition, tool);
    return definition;
  }
}
