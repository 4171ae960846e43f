// What a source of tools gives the server front.
import type { JsonObject } from "../base/json.ts";
import type { CallToolResult, Tool } from "../base/protocol.ts";

export interface ServedTools {
  list(): Promise<Tool[]>;
  /** A `ProtocolError` reaches the client as a JSON-RPC error, and any other error as a failed result. */
  call(name: string, args: JsonObject, signal: AbortSignal): Promise<CallToolResult>;
}

/** One client's tools, with the state that its calls leave behind. */
export interface Toolbox extends ServedTools {
  /** Each is called when the list of tools changes. */
  readonly listeners: Set<() => void>;
  close(): Promise<void>;
}

/** How agents are told of the handle that names their state. */
export interface HandleWording {
  /** The name of the argument that is added to each tool. */
  argument: string;
  description: string;
  /** The note on the result of a call that came without a handle. */
  introduce(handle: string): string;
}

/** What one URL serves. */
export interface Offering {
  /** A session or a handle works only in the scope that it began in. */
  scope: string;
  handleWording: HandleWording;
  createToolbox(): Toolbox;
}
