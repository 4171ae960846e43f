// What the loop needs of a language model. Each back end words its own prompts.
import type { ChatTool, Cut, Turn } from "./turn.ts";

export interface Scene {
  earlier: readonly Turn[];
  turn: Turn;
  /** Every tool, the likeliest first. */
  tools: readonly ChatTool[];
  /** Set when the model must answer now, and says why. */
  mustAnswer?: string;
}

/** `args` is the model's own text, which may not be JSON. */
export type Action = { kind: "call"; name: string; args: string } | { kind: "search"; query: string };

export interface Listener {
  signal: AbortSignal;
  /** Takes the next piece of what the model says to the person. */
  onText: (piece: string) => void;
  onCut: (cut: Cut) => void;
}

/** Lets the model speak or act once. No actions means that it has answered. */
export type ChatModel = (scene: Scene, listener: Listener) => Promise<Action[]>;
