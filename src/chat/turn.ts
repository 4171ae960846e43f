// A conversation is a list of turns: what the person asked, and all that followed from it.
import type { ErrorCode } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { CallToolResult, Tool } from "../base/protocol.ts";
import { errorCodeOf, type Delivery } from "../bridge/call.ts";

export interface ChatTool {
  /** `<server>__<tool>` */
  name: string;
  definition: Tool;
}

export interface Attachment {
  label: string;
  text: string;
}

export interface Request {
  text: string;
  attachments: Attachment[];
}

export interface CallStep {
  kind: "call";
  name: string;
  args: JsonObject;
  /** Absent while the call runs, and for good if the page closed meanwhile. */
  result?: CallToolResult;
  delivery: Delivery;
  /** Time on the network, without the wait for consent. */
  ms?: number;
}

export type Step = { kind: "text"; text: string } | { kind: "search"; query: string; found: string[] } | CallStep;

export interface Ending {
  status: "done" | "stopped" | "failed";
  note?: string;
}

export interface Turn {
  request: Request;
  steps: readonly Step[];
  /** The attachments and steps, by index, that the model last saw only in part. */
  cut?: Cut;
  ending?: Ending;
}

export interface Cut {
  attachments: number[];
  steps: number[];
}

export const callsOf = (turn: Turn): CallStep[] => turn.steps.filter((step) => step.kind === "call");

/** Why Gangway itself ended a call, if it did. */
export function refusalOf({ result, delivery }: CallStep): ErrorCode | undefined {
  return delivery === "unknown" ? "outcome-unknown" : result && errorCodeOf(result);
}

/** The turn to go on from on a retry. Calls that may have run stay, so that they are not run twice. */
export function rewind(turn: Turn): Turn {
  return { request: turn.request, steps: callsOf(turn).filter(({ delivery }) => delivery !== "unsent") };
}
