// `name: value` and `name=value` in text that is not JSON: prose, Markdown, YAML, a Python dump, or JSON cut short.

const NAME =
  /(?<![\p{L}\d_.-])((?:[\p{L}\d_.-]{1,64} ){0,2}[\p{L}\d_.-]{1,64})(?:\\?["']|\*\*|`)?[ \t]{0,8}[:=](?:\*\*)?[ \t]*/gu;

/** What may follow a quoted or bracketed value that is whole. */
const AFTER_VALUE = /[ \t]*(?:[,;&)}\]\r\n]|\/?>|[\w-]{1,64}=|$)/y;

function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

/** Where the quoted or bracketed value that starts here ends. One that is never closed runs to the end of the text. */
function endOfDelimited(text: string, start: number): number {
  let depth = 0;
  for (let index = start; index < text.length; index++) {
    const char = text[index];
    if (char === '"' || char === "'")
      for (index++; index < text.length && text[index] !== char;) index += text[index] === "\\" ? 2 : 1;
    else if (char === "{" || char === "[") depth++;
    else if (char === "}" || char === "]") depth--;
    if (depth === 0) return Math.min(index + 1, text.length);
  }
  return text.length;
}

/** The rest of the line and, as in YAML, the lines that are indented under the name. */
function endOfLines(text: string, nameStart: number, start: number): number {
  const lead = /(?:^|\n)([ \t*-]*)$/.exec(text.slice(Math.max(0, nameStart - 80), nameStart))?.[1];
  const indent = (lead?.length ?? 80) + (matchAt(/(?:- )*/y, text, nameStart)?.length ?? 0);
  const lineEnd = (from: number): number => from + (matchAt(/[^\r\n]*/y, text, from)?.length ?? 0);
  const isBelow = lineEnd(start) === start;
  let end = lineEnd(start);
  for (let next; (next = matchAt(/\r?\n[ \t]*/y, text, end)) !== undefined;) {
    const column = next.length - next.indexOf("\n") - 1;
    const line = text.slice(end + next.length, lineEnd(end + next.length));
    // A value that starts below its name is a list, or a line that is not a field of its own.
    const belongs =
      isBelow &&
      ((column === indent && line.startsWith("- ")) ||
        (end === start && !/^[\p{L}\d_ *-]{1,64}:(?:\s|\*|$)/u.test(line)));
    if (column <= indent && !belongs) break;
    end += next.length + line.length;
  }
  return end;
}

export function replaceNamedValues(text: string, isHidden: (name: string) => boolean, replacement: string): string {
  const names = new RegExp(NAME);
  let output = "";
  let copied = 0;
  for (let match = names.exec(text); match && names.lastIndex < text.length; match = names.exec(text)) {
    const name = match[1] ?? "";
    const tails = [name, ...Array.from(name.matchAll(/[ .]/g), ({ index }) => name.slice(index + 1))];
    if (!tails.some(isHidden)) continue;
    const start = names.lastIndex;
    const delimited = /["'[{]/.test(text[start] ?? "") ? endOfDelimited(text, start) : undefined;
    const isWhole = delimited !== undefined && matchAt(AFTER_VALUE, text, delimited) !== undefined;
    output += text.slice(copied, start) + replacement;
    copied = names.lastIndex = isWhole ? delimited : endOfLines(text, match.index, delimited ?? start);
  }
  return output + text.slice(copied);
}
