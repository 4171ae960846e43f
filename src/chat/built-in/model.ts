// A model that has no tool calls: it first chooses what to do, and then fills in the arguments.
import { isNamed } from "../../base/errors.ts";
import { isRecord, tryParseJson } from "../../base/json.ts";
import type { ChatModel, Listener } from "../model.ts";
import { splitName } from "../prompt/menu.ts";
import { withinWindow } from "../prompt/tokens.ts";
import { answerPrompt, argumentsPrompt, choicePrompt, type ModelPrompt } from "./prompts.ts";

/** The share of the window that is kept free for each kind of reply. */
export const REPLY_SHARE = { choice: 0.03, arguments: 0.2, answer: 0.2 };

/** Throws `Overflow` where the prompt takes more than `tokens`. */
export type SendPrompt = (prompt: ModelPrompt, tokens: number, listener: Listener) => Promise<void>;

export function builtInModel(contextWindow: number, send: SendPrompt): ChatModel {
  function ask(
    kind: keyof typeof REPLY_SHARE,
    write: (tokens: number) => ModelPrompt,
    listener: Listener,
  ): Promise<void> {
    const limit = contextWindow * (1 - REPLY_SHARE[kind]);
    return withinWindow(limit, (tokens) => send(write(tokens), limit, listener));
  }

  return async (scene, listener) => {
    async function askForJson(kind: "choice" | "arguments", write: (tokens: number) => ModelPrompt): Promise<string> {
      let reply = "";
      const collecting = { ...listener, onText: (piece: string) => (reply += piece) };
      await ask(kind, write, collecting).catch((error: unknown) => {
        if (!isNamed(error, "NotSupportedError")) throw error;
        // Another version of the browser may refuse a constraint. The prompt still says what to write.
        reply = "";
        return ask(kind, (tokens) => ({ ...write(tokens), constraint: { type: "object" } }), collecting);
      });
      return reply;
    }

    if (!scene.mustAnswer && scene.tools.length > 0) {
      const reply = tryParseJson(await askForJson("choice", (tokens) => choicePrompt(scene, tokens)));
      const choice = isRecord(reply) ? reply : {};
      if (choice.action === "search") return [{ kind: "search", query: String(choice.query) }];
      if (choice.action === "call") {
        const tool = scene.tools.find((each) => {
          const [server, name] = splitName(each);
          return server === choice.server && name === choice.tool;
        });
        if (!tool) return [{ kind: "search", query: String(choice.tool) }];
        const args = await askForJson("arguments", (tokens) => argumentsPrompt(scene, tool, tokens));
        return [{ kind: "call", name: tool.name, args }];
      }
    }
    await ask("answer", (tokens) => answerPrompt(scene, tokens), listener);
    return [];
  };
}
