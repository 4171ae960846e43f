// One request to an endpoint: the likeliest tools as functions, the search, and other tools by name.
import { stringifyJson, type JsonObject } from "../../base/json.ts";
import type { Scene } from "../model.ts";
import { descriptionLine, nameList, takeWithin } from "../prompt/menu.ts";
import { ANSWER, rules } from "../prompt/rules.ts";
import { schemaWithin } from "../prompt/simple-schema.ts";
import { estimateTokens } from "../prompt/tokens.ts";
import { SEARCH_TOOL, transcript, type Line } from "../prompt/transcript.ts";
import type { ChatTool, Cut } from "../turn.ts";

export interface EndpointPrompt {
  body: { messages: JsonObject[]; tools?: JsonObject[] };
  described: ChatTool[];
  named: ChatTool[];
  cut: Cut;
}

const MAX_MENU_TOKENS = 16_000;
const MAX_FUNCTIONS = 40;
/** Chat templates add their own instructions about tools. */
const TEMPLATE_TOKENS = 120;

const OTHERS = `More tools, by server. To use one, first pass its name to ${SEARCH_TOOL}:`;

function declare(name: string, description: string, parameters: JsonObject): JsonObject {
  return { type: "function", function: { name, description, parameters } };
}

const SEARCH = declare(SEARCH_TOOL, "Finds more tools, by name or by keywords in English, and makes them callable.", {
  type: "object",
  properties: { query: { type: "string" } },
  required: ["query"],
});

function toMessages(lines: Line[]): JsonObject[] {
  const messages: JsonObject[] = [];
  for (const [at, line] of lines.entries()) {
    const last = messages.at(-1);
    // Several chat templates insist that roles alternate, and Mistral's that an id has nine letters or digits.
    if (line.role === "call") {
      const id = `call${String(at).padStart(5, "0")}`;
      const tool_calls = [{ id, type: "function", function: { name: line.name, arguments: line.args } }];
      if (last?.role === "assistant") last.tool_calls = tool_calls;
      else messages.push({ role: "assistant", content: "", tool_calls });
      messages.push({ role: "tool", tool_call_id: id, content: line.text });
    } else {
      if (line.role === "user" && last && last.role !== "assistant") messages.push({ role: "assistant", content: "…" });
      messages.push({ role: line.role, content: line.text });
    }
  }
  return messages;
}

export function endpointPrompt(scene: Scene, tokens: number): EndpointPrompt {
  const tools = scene.mustAnswer ? [] : scene.tools;
  const system = scene.mustAnswer ? `${rules()}\n${scene.mustAnswer} ${ANSWER}` : rules();
  const room = tokens - TEMPLATE_TOKENS - estimateTokens(system + OTHERS + stringifyJson(SEARCH));
  const kept = Math.min(MAX_MENU_TOKENS, room * 0.4, tools.length * 400);
  const talk = transcript(scene, room - kept, room - kept / 3);
  const menuTokens = Math.min(MAX_MENU_TOKENS, room - talk.tokens);

  // The first few, which include any just searched for or called, get more room for their schemas.
  const functions = tools.slice(0, MAX_FUNCTIONS).map((tool, rank) => {
    const size = Math.max(menuTokens / (rank < 2 ? 6 : 14), menuTokens / 2 / tools.length);
    return declare(
      tool.name,
      descriptionLine(tool, Math.min(1000, size)),
      schemaWithin(tool.definition.inputSchema, size),
    );
  });
  const forFunctions = menuTokens - nameList(tools, menuTokens * 0.5).tokens;
  const [declared, spent] = takeWithin(functions, forFunctions, (each) => estimateTokens(stringifyJson(each)));
  const others = nameList(tools.slice(declared.length), menuTokens - spent);
  const content = others.text ? `${system}\n\n${OTHERS}\n${others.text}` : system;
  const callable = declared.length < tools.length ? [...declared, SEARCH] : declared;
  return {
    body: {
      messages: [{ role: "system", content }, ...toMessages(talk.lines)],
      ...(tools.length > 0 && { tools: callable }),
    },
    described: tools.slice(0, declared.length),
    named: others.tools,
    cut: talk.cut,
  };
}
