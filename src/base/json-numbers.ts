// Numbers in JSON text that a double would round. One passes through JSON.parse and JSON.stringify as a marked string.

/** Random, so that no text from outside can pass for a marked number. */
const MARK = `number-${Math.random().toString(36).slice(2)}:`;

/** Where the quote that opens at `start` closes, or else the end of its line. */
export function closingQuote(text: string, start: number, to = text.length): number {
  let end = start + 1;
  while (end < to && text[end] !== '"' && text[end] !== "\n") end += text[end] === "\\" ? 2 : 1;
  return end;
}

/** Rewrites the numbers of a JSON text, and leaves its strings alone. */
export function replaceNumbers(json: string, replace: (digits: string) => string): string {
  const tokens = /"|-?\d[\d.eE+-]*/g;
  let output = "";
  let copied = 0;
  for (let token = tokens.exec(json); token; token = tokens.exec(json)) {
    if (token[0] === '"') {
      tokens.lastIndex = closingQuote(json, token.index) + 1;
      continue;
    }
    const replacement = replace(token[0]);
    if (replacement === token[0]) continue;
    output += json.slice(copied, token.index) + replacement;
    copied = tokens.lastIndex;
  }
  return output + json.slice(copied);
}

export function markNumber(digits: string): string {
  return MARK + digits;
}

/** The digits that a value stands for, if it is a marked number. */
export function markedDigits(value: unknown): string | undefined {
  return typeof value === "string" && value.startsWith(MARK) ? value.slice(MARK.length) : undefined;
}

/** Turns the chosen numbers of a JSON text into marked strings. */
export function markNumbers(json: string, isChosen: (digits: string) => boolean): string {
  return replaceNumbers(json, (digits) => (isChosen(digits) ? `"${markNumber(digits)}"` : digits));
}

export function unmarkNumbers(json: string): string {
  return json.replace(new RegExp(`"${MARK}([^"]+)"`, "g"), "$1");
}
