// Guessing what a text holds, cheaply enough for any size.
import { escapeRegExp } from "../../base/text.ts";

export const MAX_MARKDOWN_LENGTH = 100_000;

/** A code fence, a table's rule, a lower heading, bold words or a link. A lone `#` is as often a comment. */
export function looksLikeMarkdown(text: string): boolean {
  return /^```|^\| ?:?-{3}|^#{2,6} \S|^# \S.*\n\n|(?:^|\s)\*\*\w[^*\n]{0,80}\*\*|\]\(https?:/m.test(
    text.slice(0, 4000),
  );
}

/** Cuts a text into pieces of at most `size`, after a line break or else a space where there is one. */
export function splitText(text: string, size: number): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length;) {
    let piece = text.slice(start, start + size);
    if (start + size < text.length) {
      const splitsPair = piece.codePointAt(size - 1) !== text.codePointAt(start + size - 1);
      const after = (mark: string): number => (piece.includes(mark) ? piece.lastIndexOf(mark) + 1 : 0);
      piece = piece.slice(0, after("\n") || after(" ") || (splitsPair ? size - 1 : size));
    }
    pieces.push(piece);
    start += piece.length;
  }
  return pieces;
}

/** Finds `query` as plain text, in any case. */
export function queryPattern(query: string, flags = ""): RegExp {
  return new RegExp(escapeRegExp(query), `i${flags}`);
}
