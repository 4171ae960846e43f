// HTML is parsed outside the guest, where that is many times faster. The guest builds the tree and runs its scripts.
import { html, parse, type DefaultTreeAdapterTypes as Tree } from "parse5";
import type { TreeStep } from "./messages.ts";

export function parseSteps(source: string): TreeStep[] {
  const steps: TreeStep[] = [];
  const todo: (Tree.ChildNode | null)[] = parse(source).childNodes.toReversed();
  for (let node = todo.pop(); node !== undefined; node = todo.pop()) {
    if (node === null) steps.push(null);
    else if ("value" in node) steps.push(node.value);
    else if ("data" in node) steps.push({ comment: node.data });
    else if ("publicId" in node) steps.push({ doctype: node.name });
    else {
      steps.push({
        tag: node.tagName,
        namespace: node.namespaceURI === html.NS.HTML ? undefined : node.namespaceURI,
        attributes: node.attrs.map(({ prefix, name, value, namespace }) =>
          namespace ? [prefix ? `${prefix}:${name}` : name, value, namespace] : [name, value],
        ),
      });
      todo.push(null);
      for (const child of ("content" in node ? node.content : node).childNodes.toReversed()) todo.push(child);
    }
  }
  return steps;
}
