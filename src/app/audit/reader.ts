// The one way to read the audit log: under the redaction rules that hold now. What is stored is never rewritten, so
// removing a mistyped rule brings back what it hid.
import { isRecord, parseJson, stringifyJson, type JsonObject } from "../../base/json.ts";
import type { CallToolResult, ContentBlock } from "../../base/protocol.ts";
import { WITHHELD } from "../../bridge/audit-text.ts";
import { OWN_ALIAS } from "../../bridge/bridge.ts";
import { textResult, type AuditRecord } from "../../bridge/call.ts";
import type { RedactRule } from "../../bridge/policy.ts";
import { markHidden } from "../../bridge/shaping/hidden.ts";
import type { Runtime } from "../runtime.ts";
import { presentRules, type RuleSources } from "./rules.ts";
import { isCut, summarize, type AuditSummary } from "./store.ts";

export type AuditLog = RuleSources & Pick<Runtime, "audit">;

/** Calls' results wait for the same worker, so each job is short. */
const JOB_CHARS = 200_000;
export const RECORDS_AT_ONCE = 250;

/** Each field of a block is a document of its own to the rules, so many records can go as the blocks of one result. */
function toBlocks({ arguments: args, result }: AuditRecord): unknown[] {
  const { content, ...rest } = result ? (parseJson(result) as Partial<CallToolResult>) : {};
  return [{ ...rest, arguments: parseJson(args) }, ...(content ?? [])];
}

function fromBlocks([head, ...content]: unknown[]): { args: unknown; result: JsonObject } {
  const { arguments: args, isError, ...rest } = head as JsonObject;
  return { args, result: { isError, content, ...rest } };
}

function withBlocks(record: AuditRecord, stored: unknown[], shaped: unknown[]): AuditRecord {
  const { args, result } = fromBlocks(shaped);
  const isChanged = stringifyJson(result) !== stringifyJson(fromBlocks(stored).result);
  const shown = isChanged ? stringifyJson(markHidden(result, "rule")) : record.result;
  return { ...record, arguments: stringifyJson(args), result: shown };
}

function withheld(record: AuditRecord): AuditRecord {
  const result = record.result && stringifyJson(textResult(WITHHELD));
  return { ...record, arguments: stringifyJson(WITHHELD), result };
}

function* jobsOf(records: AuditRecord[]): Generator<AuditRecord[]> {
  let job: AuditRecord[] = [];
  let chars = 0;
  for (const record of records) {
    job.push(record);
    chars += record.arguments.length + (record.result?.length ?? 0);
    if (chars < JOB_CHARS) continue;
    yield job;
    job = [];
    chars = 0;
  }
  if (job.length > 0) yield job;
}

/** Make one for each reading, as it keeps to the rules that held when it was made. */
export class AuditReader {
  readonly #log: AuditLog;
  readonly #rulesFor: ReturnType<typeof presentRules>;
  /** Rules that have overrun are not tried again, or each job would hold up calls until its deadline. */
  readonly #failed = new Set<RedactRule[]>();

  constructor(log: AuditLog) {
    this.#log = log;
    this.#rulesFor = presentRules(log);
  }

  /** Whether a rule has failed, so that some of what was read is withheld. */
  get hasWithheld(): boolean {
    return this.#failed.size > 0;
  }

  /** The records of these calls, of those that are still kept and `isWanted` as they are stored. */
  async records(ids: string[], isWanted: (stored: AuditRecord) => boolean = () => true): Promise<AuditRecord[]> {
    return this.redact((await this.#stored(ids)).filter(isWanted));
  }

  async summaries(stored: AuditSummary[]): Promise<AuditSummary[]> {
    // A call to one of Gangway's own tools names its server in an argument, which may be behind the cut.
    const ruled = stored.filter((one) => this.#rulesFor(one).length > 0 || (one.server === OWN_ALIAS && isCut(one)));
    if (ruled.length === 0) return stored;
    const shown = new Map<string, AuditSummary>();
    for (let at = 0; at < ruled.length; at += RECORDS_AT_ONCE) {
      const some = ruled.slice(at, at + RECORDS_AT_ONCE);
      // A cut may have split what a rule would find, so such a summary is made again from its record.
      const whole = await this.#stored(some.filter(isCut).map(({ id }) => id));
      const uncut = [...some.filter((one) => !isCut(one)), ...whole.map(({ result: _result, ...rest }) => rest)];
      for (const record of await this.redact(uncut)) shown.set(record.id, summarize(record));
    }
    const isRuled = new Set(ruled);
    return stored.flatMap((summary) => (isRuled.has(summary) ? (shown.get(summary.id) ?? []) : summary));
  }

  async redact(records: AuditRecord[]): Promise<AuditRecord[]> {
    const redacted = new Map<string, AuditRecord>();
    for (const [rules, group] of Map.groupBy(records, this.#rulesFor)) {
      if (rules.length === 0) continue;
      for (const job of jobsOf(group))
        for (const record of await this.#run(job, rules)) redacted.set(record.id, record);
    }
    return records.map((record) => redacted.get(record.id) ?? record);
  }

  async #stored(ids: string[]): Promise<AuditRecord[]> {
    if (ids.length === 0) return [];
    const { audit } = this.#log;
    await audit.flush();
    const { store } = (await audit.db.open()).transaction("records");
    const found = await Promise.all(ids.map(async (id) => audit.running.get(id) ?? store.get(id)));
    return found.filter((record) => record !== undefined);
  }

  async #run(records: AuditRecord[], redact: RedactRule[]): Promise<AuditRecord[]> {
    if (this.#failed.has(redact)) return records.map(withheld);
    try {
      const blocks = records.map(toBlocks);
      const { content } = await this.#log.bridge.shape({ content: blocks.flat() as ContentBlock[] }, { redact });
      const shaped = content.values();
      // The mark of a cut stands among the blocks as a bare text.
      const next = (block: unknown): unknown => {
        const { value } = shaped.next();
        return isRecord(block) ? value : block;
      };
      return records.map((record, index) => withBlocks(record, blocks[index]!, blocks[index]!.map(next)));
    } catch {
      this.#failed.add(redact);
      return records.map(withheld);
    }
  }
}
