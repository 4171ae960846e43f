// Ready-made tools for a page, confined to one element of it.
import type { JsonObject } from "../../base/json.ts";
import { Turns } from "../../base/turns.ts";
import type { LocalTool } from "../../bridge/local-tools.ts";
import { isPrivate, pick } from "./confine.ts";
import { namedParts } from "./parts.ts";
import { fillForm } from "./fill.ts";
import { readElement } from "./read.ts";

export type PageToolName =
  | "list_sections"
  | "read_section"
  | "highlight_section"
  | "fill_form"
  | "screenshot_section"
  | "read_clipboard"
  | "write_clipboard";

const HIGHLIGHT_MS = 3000;

export function pageTools(root: Element): (LocalTool & { name: PageToolName })[] {
  const input = new Turns();
  /** Calls that act on the page run one at a time. */
  const inTurn =
    (act: (args: JsonObject) => unknown): LocalTool["execute"] =>
    (args, { signal }) =>
      input.take(async () => act(args), signal);
  const sectionIn = ({ section = "page" }: JsonObject): Element => pick("section", section, namedParts(root));
  const inputSchema = {
    properties: {
      section: { type: "string", description: 'A section\'s name. The default is "page", which is all of it.' },
    },
  };
  const reading = { annotations: { readOnlyHint: true }, untrustedContent: true };
  return [
    {
      ...reading,
      name: "list_sections",
      description: "Lists the names of this page's sections and forms.",
      execute: () => [...new Set(namedParts(root).map(([name]) => name))],
    },
    {
      ...reading,
      name: "read_section",
      description: "Reads the text of a section of this page, with the values of its fields.",
      inputSchema,
      execute: (args) => readElement(sectionIn(args)),
    },
    {
      name: "highlight_section",
      description: "Scrolls to a section of this page and outlines it for a moment, to show it to the person.",
      inputSchema,
      annotations: { destructiveHint: false },
      execute: inTurn((args) => {
        const section = sectionIn(args);
        const outline = { outline: "3px solid Highlight", outlineOffset: "4px" };
        section.scrollIntoView({ block: "nearest" });
        section.animate([outline, outline], HIGHLIGHT_MS);
      }),
    },
    {
      name: "fill_form",
      description: "Fills fields of a form on this page, by their names or labels. It does not submit the form.",
      inputSchema: {
        properties: {
          form: { type: "string", description: "The form's name." },
          values: { type: "object", additionalProperties: { type: ["string", "number", "boolean"] } },
        },
        required: ["form", "values"],
      },
      annotations: { destructiveHint: false },
      execute: inTurn(({ form, values }) =>
        fillForm(pick("form", form, namedParts(root, "form")), values as JsonObject),
      ),
    },
    {
      ...reading,
      name: "screenshot_section",
      description: "Takes a picture of a section of this page.",
      inputSchema,
      async execute(args) {
        const { screenshot } = await import("./screenshot.ts");
        return {
          content: [{ type: "image", mimeType: "image/png", data: await screenshot(sectionIn(args), isPrivate) }],
        };
      },
    },
    {
      ...reading,
      name: "read_clipboard",
      description: "Reads the text on the clipboard.",
      execute: inTurn(() => navigator.clipboard.readText()),
    },
    {
      name: "write_clipboard",
      description: "Puts text on the clipboard, in place of what is there.",
      inputSchema: { properties: { text: { type: "string" } }, required: ["text"] },
      execute: inTurn(({ text }) => navigator.clipboard.writeText(text as string)),
    },
  ];
}
