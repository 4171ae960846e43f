// `document.modelContext`, as Chromium has it. https://webmachinelearning.github.io/webmcp/
import { abortable } from "../../../base/async.ts";
import type { JsonObject } from "../../../base/json.ts";
import { isValidToolName } from "../../tool-set.ts";
import { foreseeNeeds } from "./browser-only.ts";
import { define } from "./define.ts";
import { nextPageTask } from "./event-loop.ts";
import { syncForms } from "./form-tools.ts";
import { parse, stringify } from "./host.ts";
import { addTool, removeTool, runTool, tools, type GuestTool } from "./tools.ts";

interface ToolInit {
  name?: string;
  title?: string;
  description?: string;
  inputSchema?: unknown;
  annotations?: JsonObject;
  execute?: GuestTool["execute"];
}

/** Each annotation's name in the DevTools protocol, and its name in WebMCP. */
const HINTS = {
  readOnly: "readOnlyHint",
  consequential: "consequentialHint",
  untrustedContent: "untrustedContentHint",
  debugging: "debugging",
};

function copyOf(value: unknown, what: string): JsonObject {
  if (typeof value !== "object" || value === null) throw new TypeError(`${what} is not an object.`);
  return parse(stringify(value)) as JsonObject;
}

function toTool({ name, title = "", description, inputSchema, annotations, execute }: ToolInit): GuestTool {
  if (name === undefined || description === undefined || typeof execute !== "function") {
    throw new TypeError("A tool needs a name, a description and an execute function.");
  }
  const given = Object.entries(HINTS).map(([devToolsName, webName]) => ({
    devToolsName,
    webName,
    isOn: Boolean(annotations?.[webName]),
  }));
  const definition = {
    name: String(name),
    description: String(description),
    inputSchema: inputSchema === undefined ? undefined : copyOf(inputSchema, "inputSchema"),
    annotations: annotations && Object.fromEntries(given.map(({ devToolsName, isOn }) => [devToolsName, isOn])),
  };
  const invalid = (message: string): DOMException => new DOMException(message, "InvalidStateError");
  if (tools.has(definition.name)) throw invalid("Duplicate tool name");
  if (!isValidToolName(definition.name)) throw invalid("Invalid tool name");
  if (definition.description === "") throw invalid("Description is required");
  const hints = annotations && Object.fromEntries(given.map(({ webName, isOn }) => [webName, isOn]));
  return { definition, title: String(title), hints, execute };
}

export function installModelContext(): void {
  class ModelContext extends EventTarget {
    ontoolchange = null;
    ontoolactivated = null;
    ontoolcancel = null;

    async registerTool(registration: ToolInit, options?: { signal?: AbortSignal }): Promise<void> {
      const tool = toTool(registration);
      options?.signal?.throwIfAborted();
      foreseeNeeds(tool.execute);
      addTool(tool);
      options?.signal?.addEventListener("abort", () => removeTool(tool.definition.name));
      await abortable(nextPageTask(), options?.signal);
    }

    async getTools(): Promise<object[]> {
      syncForms();
      return [...tools.keys()].sort().map((name) => {
        const { definition, title, hints } = tools.get(name)!;
        const { description, inputSchema } = definition;
        return {
          ...copyOf({ name, title, description, inputSchema, annotations: hints }, name),
          origin: location.origin,
          window,
        };
      });
    }

    async executeTool(
      handle: { name?: string },
      input: unknown = {},
      options?: { signal?: AbortSignal },
    ): Promise<string> {
      if (typeof handle?.name !== "string") throw new TypeError("executeTool takes a tool from getTools().");
      const tool = tools.get(handle.name);
      const copy = copyOf(input, "The input");
      const failure = new DOMException("Tool was executed but the invocation failed.", "UnknownError");
      if (!tool) throw failure;
      const signal = options?.signal ?? new AbortController().signal;
      return abortable(
        runTool(tool, copy, signal).catch(() => Promise.reject(failure)),
        signal,
      );
    }
  }
  const modelContext = new ModelContext();
  define(globalThis, { ModelContext });
  define(Object.getPrototypeOf(Document.prototype) as object, {
    get modelContext() {
      return modelContext;
    },
  });
}
