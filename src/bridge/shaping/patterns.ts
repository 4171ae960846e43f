// A pattern, as people write one.
import { messageOf } from "../../base/errors.ts";
import { escapeRegExp } from "../../base/text.ts";

const SLASHED = /^\/(.+)\/([gimsu]*)$/s;
const LEADING_FLAGS = /^\(\?([ims]+)\)/;
/** Other engines give these a meaning. JavaScript takes them for plain characters. */
const FOREIGN = /\[:[a-z]+:\]|\\[AZzhQRK]/;

function compile(source: string, flags: string): RegExp {
  try {
    return new RegExp(source, [...new Set(`${flags}g`)].join("").replace("y", ""));
  } catch (cause) {
    throw new Error(`a pattern does not compile (${messageOf(cause).split(": ").at(-1)})`, { cause });
  }
}

/** `^` and `$` hold at each line, and `\p{L}` needs no flag. */
function compileTyped(pattern: string): RegExp {
  const [, body = pattern, given = ""] = SLASHED.exec(pattern) ?? [];
  const leading = LEADING_FLAGS.exec(body)?.[1] ?? "";
  const unicode = /\\[pPu]\{/.test(body) && !given.includes("u") ? "u" : "";
  const source = body.replace(LEADING_FLAGS, "");
  return compile(source, `${given}${leading}${unicode}m`);
}

/** Throws where it would not work as it reads. */
export function checkPattern(pattern: string | RegExp): void {
  if (pattern instanceof RegExp) return;
  compileTyped(pattern);
  const foreign = FOREIGN.exec(pattern.replaceAll("\\\\", ""))?.[0];
  if (foreign) throw new Error(`patterns are JavaScript's, where ${foreign} has no special meaning`);
  if (!SLASHED.test(pattern) && /^\/.+\/[dgimsuvxyU]{1,3}$/s.test(pattern))
    throw new Error("a pattern's flags are g, i, m, s and u. To match a slash at its start, write \\/");
}

/** Throws only where it is no regular expression by any reading. */
export function readPattern(pattern: string | RegExp): RegExp[] {
  if (pattern instanceof RegExp) return [compile(pattern.source, pattern.flags)];
  // A pasted value, such as `bob+tag@example.com` or `(555) 0100`, would not match itself.
  const isPasted = /^[^\\[|]*$/.test(pattern) && /\w/.test(pattern) && /[+()$?*]/.test(pattern);
  const literal = isPasted ? [compile(escapeRegExp(pattern), "")] : [];
  try {
    return [compileTyped(pattern), ...literal];
  } catch {
    // 0.1.0 stored patterns that compile only without their flags.
    return [compile(SLASHED.exec(pattern)?.[1] ?? pattern, "")];
  }
}
