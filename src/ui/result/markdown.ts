// The one place where text from outside becomes markup. Nothing that it makes loads a URL without a click.
import DOMPurify from "dompurify";
import { Marked } from "marked";
import { openableUrl } from "../../base/url.ts";
import { el } from "../kit/dom.ts";
import { MAX_MARKDOWN_LENGTH } from "./text-kinds.ts";

const ALLOWED_TAGS =
  "p br hr h1 h2 h3 h4 h5 h6 blockquote pre code em strong del a ul ol li table thead tbody tr th td".split(" ");

const escapeHtml = (text: string): string => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A run of unclosed `*` or `_` takes quadratic time, so parsing has a deadline. */
const PARSE_MS = 200;
let deadline = 0;

function keepDeadline(): false {
  if (performance.now() > deadline) throw new Error("Parsing took too long.");
  return false;
}

const parser = new Marked({
  // HTML is shown as the text that it is: `List<string>` must not lose its second word.
  tokenizer: { html: () => undefined, tag: () => undefined, emStrong: keepDeadline, space: keepDeadline },
  renderer: {
    image: ({ href, text }) => `<a href="${escapeHtml(href)}">${escapeHtml(`Image: ${text || href}`)}</a>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

function sanitise(html: string): DocumentFragment {
  const fragment =
    DOMPurify.sanitize(html, {
      ALLOWED_TAGS,
      ALLOWED_ATTR: ["href", "start", "align"],
      ALLOW_DATA_ATTR: false,
      ALLOW_ARIA_ATTR: false,
      RETURN_DOM_FRAGMENT: true,
    }) ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll("a")) {
    const url = openableUrl(link.getAttribute("href") ?? "");
    if (url) Object.assign(link, { href: url.href, title: url.href, target: "_blank", rel: "noopener noreferrer" });
    else link.replaceWith(...link.childNodes);
  }
  // A server's headings are not part of the page's own outline.
  for (const heading of fragment.querySelectorAll("h1, h2, h3, h4, h5, h6")) {
    heading.replaceWith(el("p", { class: `heading ${heading.localName}` }, [...heading.childNodes]));
  }
  for (const scroller of fragment.querySelectorAll<HTMLElement>("pre, table")) scroller.tabIndex = 0;
  return fragment;
}

/** Markdown as safe elements. Text that is too long, too slow or too deeply nested to parse shows as it is. */
export function renderMarkdown(text: string): Node {
  const plain = (): Node => el("div", { class: "markdown plain" }, text);
  if (text.length > MAX_MARKDOWN_LENGTH) return plain();
  try {
    deadline = performance.now() + PARSE_MS;
    return el("div", { class: "markdown" }, sanitise(parser.parse(text, { async: false })));
  } catch {
    return plain();
  }
}
