// Puts requests to a model through the chat's own loop, as far as its first valid call. No tool is ever run.
import { BridgeError } from "../../src/base/errors.ts";
import { canonicalJson } from "../../src/base/json.ts";
import { errorResult, textResult } from "../../src/bridge/call.ts";
import { runTurn } from "../../src/chat/loop.ts";
import { compileSchema } from "../../src/schema/check.ts";
import { describeIssue } from "../../src/schema/verdict.ts";

export const serves = (name: string, { server, tools }) => tools.some((tool) => name === `${server}__${tool}`);

const same = (a: unknown, b: unknown) => canonicalJson(a ?? null).toLowerCase() === canonicalJson(b).toLowerCase();

export async function score(model, tools, item) {
  const controller = new AbortController();
  const tried = [];
  async function call(name: string, args) {
    const tool = tools.find((each) => each.name === name);
    const verdict = tool && compileSchema(tool.definition.inputSchema)(args);
    const problem = !tool
      ? "There is no such tool."
      : verdict.status === "invalid" && verdict.issues.map(describeIssue).join("\n");
    tried.push({ name, args, valid: !problem });
    if (problem) return { result: errorResult(new BridgeError(tool ? "invalid-arguments" : "unknown-tool", problem)) };
    controller.abort();
    return { result: textResult("Done.") };
  }
  const options = { model, tools: () => tools, earlier: [], call, signal: controller.signal, onChange() {} };
  const { ending } = await runTurn({ request: { text: item.request, attachments: [] }, steps: [] }, options);
  const last = tried.at(-1);
  const failure = ending.status === "failed" ? ending.note : undefined;
  const rightTool = !failure && (last ? serves(last.name, item) : item.tools.length === 0);
  const valid = rightTool && !!last?.valid;
  return {
    request: item.request,
    got: failure ?? (last ? `${last.name} ${canonicalJson(last.args)}` : "no call"),
    failed: !!failure,
    rightTool,
    // These are left out where they do not apply.
    ...(item.tools.length > 0 && { valid }),
    ...(item.args && {
      rightValues: valid && Object.entries(item.args).every(([key, value]) => same(last.args[key], value)),
    }),
  };
}
