// Text from a page stays text in a terminal.
import { clip } from "../../base/text.ts";
import type { PageTool } from "../../pages/tool-set.ts";

/** Without the characters that move the cursor, change colours or reverse the text. */
export const terminalSafe = (text: string): string => text.replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, " ");

/** JSON escapes most control characters itself. These are the rest. */
export function printJson(value: unknown): void {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  console.log(JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\p{Bidi_Control}]/gu, escape));
}

export function toolLines({ name, description, annotations, submittedBy }: PageTool, suffix = ""): string {
  const marks = [
    annotations.readOnlyHint && "[read-only]",
    annotations.consequentialHint && "[consequential]",
    submittedBy && (submittedBy === "person" ? "[form, submitted by a person]" : "[form]"),
    suffix,
  ];
  const summary = clip(terminalSafe(description).replace(/\s+/g, " ").trim(), 200);
  return `  ${[name, ...marks].filter(Boolean).join(" ")}${summary && `\n      ${summary}`}`;
}
