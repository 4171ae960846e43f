// Keeps each `<form toolname>` registered as a tool.
import * as symbols from "happy-dom/lib/PropertySymbol.js";
import { isValidToolName } from "../../tool-set.ts";
import { follow } from "./define.ts";
import { queueTask } from "./event-loop.ts";
import { callForm } from "./form-call.ts";
import { schemaOf } from "./form-schema.ts";
import { stringify } from "./host.ts";
import { addTool, removeTool, tools } from "./tools.ts";

const forms = new Set<HTMLFormElement>();
const registered = new Map<HTMLFormElement, { name: string; json: string }>();
let queued = false;

export function syncForms(): void {
  if (!queued) return;
  queued = false;
  for (const form of forms) {
    const name = form.getAttribute("toolname");
    const description = form.getAttribute("tooldescription");
    const isTool =
      form.isConnected &&
      form.ownerDocument === document &&
      name !== null &&
      description !== null &&
      isValidToolName(name);
    const annotations = { autosubmit: form.hasAttribute("toolautosubmit") };
    const definition = isTool && { name, description, inputSchema: schemaOf(form), annotations, backendNodeId: 0 };
    const known = registered.get(form);
    const json = stringify(definition);
    if (known?.json === json) continue;
    if (known) removeTool(known.name);
    registered.delete(form);
    if (!form.isConnected) forms.delete(form);
    if (!definition || tools.has(definition.name)) continue;
    registered.set(form, { name: definition.name, json });
    addTool({ definition, title: form.getAttribute("tooltitle") ?? "", execute: (input) => callForm(form, input) });
  }
}

function queueSync(): void {
  if (queued || forms.size === 0) return;
  queued = true;
  queueTask(syncForms);
}

const FORM_PARTS = "form,label,input,select,textarea";

export function installFormTools(): void {
  for (const hook of [symbols.connectedToDocument, symbols.disconnectedFromDocument, symbols.onSetAttribute]) {
    follow(HTMLFormElement.prototype, hook, (form) => {
      if (form.hasAttribute("toolname")) forms.add(Reflect.get(form, symbols.proxy) as HTMLFormElement);
      queueSync();
    });
  }
  // Labels and controls may stand outside their form.
  follow(Node.prototype, symbols.reportMutation, (node, { addedNodes, removedNodes }: MutationRecord) => {
    if (queued || forms.size === 0) return;
    const element = node instanceof Element ? node : node.parentElement;
    const holdsPart = (child: Node): boolean =>
      child instanceof Element && (child.matches(FORM_PARTS) || child.querySelector(FORM_PARTS) !== null);
    if (element?.closest(FORM_PARTS) || [...addedNodes, ...removedNodes].some(holdsPart)) queueSync();
  });
}
