// From a config file, or a pasted piece of one, to its named entries.
import { getNodeValue, parseTree, printParseErrorCode, type Node, type ParseError } from "jsonc-parser";
import { BridgeError } from "../base/errors.ts";
import { words } from "../base/text.ts";

export type ConfigEntry = [name: string, value: unknown];

const MAX_LIST_LENGTH = 20_000_000;
export const URL_KEYS = ["url", "serverUrl", "httpUrl"];
const LIST_KEYS = ["mcpServers", "servers", "mcp.servers"];
/** VS Code's settings hold a list under `mcp`, and Claude Code's hold one for each project. */
const MAX_DEPTH = 4;

const refuse = (message: string): BridgeError => new BridgeError("bad-input", message);

function propertiesOf(node: Node | undefined): [key: string, value: Node][] {
  if (node?.type !== "object") return [];
  return node.children!.map(({ children }) => [children![0]!.value as string, children![1]!]);
}

function parse(typed: string): Node {
  if (typed.length > MAX_LIST_LENGTH) throw refuse("That is over 20 MB, which is too large for a server list.");
  if (typed.includes("\0") || typed.includes("\uFFFD")) throw refuse("The text is not UTF-8. Save the file as UTF-8.");
  // Each of these keeps the line numbers: a Markdown fence, odd spaces from a web page, and a comma left at the end.
  const text = typed
    .replace(/^[ \t]*```\w*/gm, "")
    .replace(/("[^"\\\n]*(?:\\.[^"\\\n]*)*"?)|[\u00A0\u200B\uFEFF]/g, (_all, string?: string) => string ?? " ")
    .trimEnd()
    .replace(/,$/, "");
  const attempt = (source: string): [Node | undefined, ParseError | undefined] => {
    const errors: ParseError[] = [];
    return [parseTree(source, errors, { allowTrailingComma: true, allowEmptyContent: true }), errors[0]];
  };
  let [root, error] = attempt(text);
  // A fragment begins with a property's name.
  if (root?.type === "string") [root, error] = attempt(`{${text}\n}`);
  if (error) {
    const lines = text.slice(0, error.offset + 1).split(/\r\n?|\n/);
    const fault = words(printParseErrorCode(error.error)).join(" ");
    const hint = fault.includes("escape") ? " Write each backslash twice." : "";
    const quotes = /[“”']/.test(text.slice(error.offset - 1, error.offset + 1)) ? ' Use straight quotes (").' : "";
    throw refuse(`Line ${lines.length} is not valid JSON: ${fault}.${hint}${quotes}`);
  }
  if (!root) throw refuse("There is nothing to read.");
  return root;
}

function listsIn(node: Node, depth = 1): Node[] {
  return propertiesOf(node).flatMap(([key, value]) => {
    if (LIST_KEYS.includes(key)) return [value];
    return depth < MAX_DEPTH ? listsIn(value, depth + 1) : [];
  });
}

const isServer = (node: Node): boolean =>
  propertiesOf(node).some(([key, value]) => value.type === "string" && (key === "command" || URL_KEYS.includes(key)));

/** Entries that share a name are all kept. */
export function entriesIn(text: string): ConfigEntry[] {
  let root: Node;
  try {
    root = parse(text);
  } catch (error) {
    throw error instanceof RangeError ? refuse("That is nested too deeply to be a server list.") : error;
  }
  if (isServer(root)) return [["", getNodeValue(root)]];
  const membersOf = (list: Node): [string, Node][] =>
    list.type === "array" ? list.children!.map((item) => ["", item]) : propertiesOf(list);
  const lists = listsIn(root);
  if (lists.length === 0 && !membersOf(root).some(([, value]) => isServer(value))) {
    throw refuse('No servers were found. A list has them under "mcpServers" or "servers".');
  }
  return (lists.length > 0 ? lists : [root]).flatMap(membersOf).map(([name, value]) => [name, getNodeValue(value)]);
}
