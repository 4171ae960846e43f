// Redaction rules, and what they would do to a past call.
import { computed, signal } from "@preact/signals-core";
import { readRecord, summaryPages } from "../../app/audit/history.ts";
import type { AuditSummary } from "../../app/audit/store.ts";
import { messageOf } from "../../base/errors.ts";
import { jsonEqual, parseJson } from "../../base/json.ts";
import type { CallToolResult } from "../../base/protocol.ts";
import { couldMask } from "../../secrets/compare.ts";
import { clip } from "../../base/text.ts";
import type { RedactRule } from "../../bridge/policy.ts";
import { checkRule } from "../../bridge/shaping/rules.ts";
import { button, fold, notice, select, textInput } from "../kit/controls.ts";
import { el, onCleanup, swap, watch, when, type Child } from "../kit/dom.ts";
import { resultView } from "../result/result-view.ts";
import { ruleList, type RuleEntry } from "./rule-list.ts";
import type { PolicyScope } from "./scope.ts";
import { saveTyped } from "./unsaved.ts";

const KINDS = [
  ["key", "Key"],
  ["path", "Path"],
  ["pattern", "Pattern"],
] as const;
const EXAMPLES = { key: "email, phone", path: "orders[*].card", pattern: "\\b\\d{13,19}\\b" };
const OFFERS: { label: string; rule: RedactRule; hint: string }[] = [
  {
    label: "Hide common secrets",
    rule: { preset: "secrets" },
    hint: "Passwords and keys in env and config files, private keys, well-known tokens.",
  },
  {
    label: "Hide email addresses",
    rule: { pattern: "[\\p{L}\\d_.+-]{1,64}@[\\p{L}\\d-]+(\\.[\\p{L}\\d-]+)*\\.\\p{L}{2,}" },
    hint: "Also where a key would miss them, as in rows without their heading.",
  },
];
const CALLS_OFFERED = 20;

async function pastCalls({ app, source, toolName }: PolicyScope): Promise<AuditSummary[]> {
  const found: AuditSummary[] = [];
  const isOwn = (recorded: string): boolean => couldMask(recorded, source.id);
  for await (const page of summaryPages(app)) {
    found.push(
      ...page.filter(
        ({ server, serverUrl, tool, outcome }) =>
          server === source.alias.peek() &&
          isOwn(serverUrl) &&
          tool === (toolName ?? tool) &&
          (outcome === "ok" || outcome === "error"),
      ),
    );
    if (found.length >= CALLS_OFFERED) break;
  }
  return found.slice(0, CALLS_OFFERED);
}

function preview(scope: PolicyScope, rules: () => RedactRule[]): Child {
  const { app, get } = scope;
  const calls = signal<AuditSummary[] | undefined>();
  const chosen = signal("");
  const shaped = signal<CallToolResult | string | undefined>();
  const fail = (error: unknown): string => `The result would be withheld: ${messageOf(error)}.`;
  pastCalls(scope).then((found) => {
    calls.value = found;
    chosen.value = found[0]?.id ?? "";
  }, reportError);
  watch(() => {
    const id = chosen.value;
    const policy = { redact: rules(), maxResultChars: get("maxResultChars") };
    let current = true;
    const shape = async (): Promise<CallToolResult | undefined> => {
      const result = id && (await readRecord(app, id))?.result;
      return result ? app.bridge.shape(parseJson(result) as CallToolResult, policy) : undefined;
    };
    void shape()
      .catch(fail)
      .then((result) => current && (shaped.value = result));
    return () => (current = false);
  });
  const label = ({ time, tool, arguments: args }: AuditSummary): string =>
    clip(`${new Date(time).toLocaleTimeString()} ${tool} ${args}`, 80);
  return el(
    "div",
    { class: "stack tight" },
    swap(
      () => calls.value,
      (found) =>
        found &&
        (found.length > 0
          ? select(
              found.map((call) => [call.id, label(call)]),
              chosen,
              (id) => (chosen.value = id),
              { "aria-label": "Past call" },
            )
          : el("small", {}, "There is no past call to try it on. Make one first.")),
    ),
    swap(
      () => shaped.value,
      (result) =>
        typeof result === "string"
          ? notice("bad", result)
          : result && el("div", { role: "group", "aria-label": "Preview" }, resultView(result, { isFromLog: true })),
    ),
  );
}

function problemWith(rule: RedactRule): string | undefined {
  try {
    checkRule(rule);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function redactSetting(scope: PolicyScope): Child {
  const { source, get, set } = scope;
  const kind = signal<(typeof KINDS)[number][0]>("key");
  const text = signal("");
  const draft = computed(() => (text.value.trim() ? ({ [kind.value]: text.value.trim() } as RedactRule) : undefined));
  const draftProblem = computed(() => draft.value && problemWith(draft.value));
  const saved = (): RedactRule[] => get("redact") ?? [];
  function save(rule: RedactRule): void {
    if (!saved().some((other) => jsonEqual(other, rule))) set("redact", [...saved(), rule]);
  }
  function add(): void {
    const rule = draft.peek();
    if (!rule) throw new Error("type what to redact");
    checkRule(rule);
    save(rule);
    text.value = "";
  }
  function entry(rule: RedactRule, index: number): RuleEntry {
    const [label = "", value] = "preset" in rule ? ["preset", "common secrets"] : (Object.entries(rule)[0] ?? []);
    const problem = problemWith(rule);
    return {
      label,
      value: String(value),
      warning: problem && `This rule may not hide what you meant: ${problem}.`,
      remove: () => set("redact", saved().toSpliced(index, 1)),
    };
  }
  const list = ruleList({
    title: "Redaction",
    hint: "Matches are replaced before agents, the chat, the test bench or the activity log see a result.",
    entries: () => saved().map(entry),
    fields: [
      select(KINDS, kind, (value) => (kind.value = value), { "aria-label": "Redact by" }),
      textInput(text, { class: "mono", "aria-label": "What to redact", placeholder: () => EXAMPLES[kind.value] }),
    ],
    addLabel: "Add rule",
    isPending: () => draft.value !== undefined,
    add,
  });
  for (const { label, rule, hint } of OFFERS) {
    const isMissing = (): boolean =>
      ![...saved(), ...(source.policy.value.redact ?? [])].some((other) => jsonEqual(other, rule));
    const offer = (): Child =>
      el(
        "div",
        { class: "row" },
        button(label, () => save(rule), { class: "small" }),
        el("small", {}, hint),
      );
    list.append(when(isMissing, offer));
  }

  // Agents go on calling while the person is in another window.
  const saveIfHidden = (): unknown => document.hidden && saveTyped(list);
  document.addEventListener("visibilitychange", saveIfHidden);
  onCleanup(() => document.removeEventListener("visibilitychange", saveIfHidden));

  const tried = (): RedactRule[] => (draft.value && !draftProblem.value ? [...saved(), draft.value] : saved());
  return [
    list,
    fold("Preview on a past call", () => [
      when(
        () => draftProblem.value,
        (problem) => notice("warn", `What you are typing is not tried: ${problem}.`),
      ),
      preview(scope, tried),
    ]),
  ];
}
