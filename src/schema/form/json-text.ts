// JSON as people type and paste it: comments, trailing commas and a byte order mark are fine.
import { parseTree, printParseErrorCode, type Node, type ParseError } from "jsonc-parser";
import { messageOf } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { words } from "../../base/text.ts";

function valueOf(node: Node, text: string): unknown {
  const children = node.children ?? [];
  if (node.type === "array") return children.map((child) => valueOf(child, text));
  if (node.type === "object") {
    return Object.fromEntries(children.map(({ children: pair }) => [pair![0]!.value, valueOf(pair![1]!, text)]));
  }
  if (node.type !== "number") return node.value;
  const source = text.slice(node.offset, node.offset + node.length);
  const number = parseJson(source);
  if (number === Infinity || number === -Infinity) throw new Error(`${source} is too large a number`);
  return number;
}

/** Blank text reads as `undefined`, which is "not set". */
export function readJsonText(typed: string): { value: unknown } | { error: string } {
  const text = typed.replace(/^\uFEFF/, "");
  try {
    const errors: ParseError[] = [];
    const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (!first) return { value: tree && valueOf(tree, text) };
    const lines = text.slice(0, first.offset).split("\n");
    const code = printParseErrorCode(first.error);
    const reason = code === "InvalidSymbol" ? "keys and text need straight double quotes" : words(code).join(" ");
    return { error: `Not JSON at line ${lines.length}, column ${lines.at(-1)!.length + 1}: ${reason}.` };
  } catch (error) {
    return { error: `Not usable as JSON: ${messageOf(error)}.` };
  }
}
