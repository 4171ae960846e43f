// Chrome's built-in model, through the Prompt API: https://github.com/webmachinelearning/prompt-api
import { isRecord, tryParseJson } from "../../base/json.ts";
import type { ChatModel, Listener } from "../model.ts";
import { splitName } from "../prompt/menu.ts";
import { Overflow, withinWindow } from "../prompt/tokens.ts";
import { answerPrompt, argumentsPrompt, choicePrompt, type ModelPrompt } from "./prompts.ts";

export const MODEL_OPTIONS: LanguageModelCreateCoreOptions = {
  expectedInputs: [{ type: "text", languages: ["en"] }],
  expectedOutputs: [{ type: "text", languages: ["en"] }],
};

/** The share of the window that is kept free for each kind of reply. */
export const REPLY_SHARE = { choice: 0.03, arguments: 0.2, answer: 0.2 };

export const isNamed = (error: unknown, name: string): boolean => error instanceof Error && error.name === name;

/** Each prompt has a session of its own, so the browser never has to drop turns, and Stop leaves nothing behind. */
async function send(prompt: ModelPrompt, tokens: number, { signal, onText, onCut }: Listener): Promise<void> {
  const task = prompt.messages.slice(-1);
  let session: LanguageModel | undefined;
  try {
    session = await LanguageModel.create({
      ...MODEL_OPTIONS,
      initialPrompts: [{ role: "system", content: prompt.system }, ...prompt.messages.slice(0, -1)],
      signal,
    });
    const used = session.contextUsage + (await session.measureContextUsage(task, { signal }));
    if (used > tokens) throw new Overflow(tokens / used);
    onCut(prompt.cut);
    // The constraint's text is kept out of the prompt, where it would take room that was not measured above.
    const constrained = prompt.constraint && {
      responseConstraint: prompt.constraint,
      omitResponseConstraintInput: true,
    };
    for await (const piece of session.promptStreaming(task, { ...constrained, signal })) onText(piece);
  } catch (error) {
    if (!isNamed(error, "QuotaExceededError")) throw error;
    const { requested } = error as { requested?: number | null };
    throw new Overflow(requested ? tokens / requested : 0.7);
  } finally {
    session?.destroy();
  }
}

export function builtInModel(contextWindow: number): ChatModel {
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
