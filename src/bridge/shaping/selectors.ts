// Keys and paths, as people write them: each is a list of steps.

/** Any one name or index. */
export const ANY = "*";
/** Any number of names and indexes, or none. */
export const ANY_DEPTH = "**";

const STEP = /\[\s*(?:"([^"]*)"|'([^']*)'|([^\]]*?))\s*\]|\.\.|[^.[\]]+/g;
/** A name, or what brackets may hold: a quoted name, a plain one, an index, `*` or nothing. */
const GOOD_STEP = /\[\s*(?:"[^"]+"|'[^']+'|\*|[\p{L}\d_][\p{L}\d_ -]*)?\s*\]|[^.[\]]+/gu;

/** `card_number`, `cardNumber` and `Card Number` are one name. */
export function fold(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** `email, "phone"` names two things. */
export function listed(text: string): string[] {
  return text
    .split(/[,;|\n](?![^[]*\])/)
    .map((item) => item.trim().replace(/^["'`“‘](.+)["'`”’]$/, "$1"))
    .filter(Boolean);
}

function dotted(selector: string): string {
  const text = selector.replace(/^\$(?=[.[])/, "");
  return text.startsWith("/") ? text.replaceAll("/", ".") : text;
}

export function stepsOf(selector: string): string[] {
  return Array.from(dotted(selector).matchAll(STEP), ([whole, double, single, bare]) => {
    if (whole === "..") return ANY_DEPTH;
    return bare === "" ? ANY : (double ?? single ?? bare ?? whole).trim();
  });
}

/** Throws where it would not work as it reads. */
export function checkSelector(kind: "key" | "path", text: string): void {
  if (/\\|^\^|\.[+?]|\{\d|^\(.*\)$|\[\w-\w/.test(text) || (kind === "key" && /^\/.+\/\w*$|^\.\*/.test(text)))
    throw new Error(`"${text}" is not a name. For a regular expression, use a pattern`);
  const selectors = listed(text);
  if (selectors.length === 0) throw new Error(`"${text}" names nothing`);
  for (const selector of selectors) {
    const outline = dotted(selector).replace(GOOD_STEP, "a");
    if (!/^(?:\.{0,2}a)+$/.test(outline)) throw new Error(`"${selector}" is not a path such as items[*].card`);
    if (kind === "key" && !/[\p{L}\p{N}]/u.test(selector)) throw new Error(`"${selector}" names nothing`);
    if (/=|:(?:\s|$)/.test(selector)) throw new Error(`give the name alone, without the = or : of "${selector}"`);
    if (/^[\w.+-]+@[\w-]+\.|^\+?\d[\d -]{6,}$/.test(selector))
      throw new Error(`"${selector}" looks like a value, not a name. To hide a value, use a pattern`);
  }
}
