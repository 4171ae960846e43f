// Chrome's built-in model, through the Prompt API: https://github.com/webmachinelearning/prompt-api
import { isNamed } from "../../base/errors.ts";
import type { ModelPrompt } from "../../chat/built-in/prompts.ts";
import type { Listener } from "../../chat/model.ts";
import { Overflow } from "../../chat/prompt/tokens.ts";

export const MODEL_OPTIONS: LanguageModelCreateCoreOptions = {
  expectedInputs: [{ type: "text", languages: ["en"] }],
  expectedOutputs: [{ type: "text", languages: ["en"] }],
};

/** Each prompt has a session of its own, so the browser never has to drop turns, and Stop leaves nothing behind. */
export async function sendPrompt(
  prompt: ModelPrompt,
  tokens: number,
  { signal, onText, onCut }: Listener,
): Promise<void> {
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
