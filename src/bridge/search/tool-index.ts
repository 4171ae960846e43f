import MiniSearch from "minisearch";
import { nextTask } from "../../base/async.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Tool } from "../../base/protocol.ts";
import { schemaWords } from "../../schema/words.ts";
import { relatedTerms, terms } from "./vocabulary.ts";

export interface Searchable {
  name: string;
  definition: Tool;
}

const FIELD_WEIGHTS = { name: 3, summary: 1.5, details: 0.6, parameters: 0.5 };
const RELATED_WEIGHT = 0.6;
const INEXACT_WEIGHT = 0.4;
/** How much of its server's best score a matching tool gains: a request's words say most about where it belongs. */
const SERVER_WEIGHT = 0.3;
const SUMMARY_LENGTH = 160;
const FIELD_LENGTH = 1200;
const MAX_QUERY_TERMS = 40;
const SLICE_MS = 8;

/** Names and choices come first, so it is the descriptions that a long schema loses. */
function schemaText(schema: JsonObject): string {
  const { names, descriptions } = schemaWords(schema);
  const summaries = descriptions.map((text) => text.slice(0, SUMMARY_LENGTH));
  return [...names, ...summaries].join(" ").slice(0, FIELD_LENGTH);
}

function toDocument(id: number, { name, definition }: Searchable): Record<string, unknown> {
  const description = definition.description?.trim() ?? "";
  return {
    id,
    name,
    summary: `${definition.title ?? definition.annotations?.title ?? ""} ${description.slice(0, SUMMARY_LENGTH)}`,
    details: description.slice(SUMMARY_LENGTH, FIELD_LENGTH),
    parameters: schemaText(definition.inputSchema),
  };
}

/** Runs `work` on each item, letting the browser paint between slices. */
async function inSlices<T>(items: Iterable<T>, work: (item: T) => void): Promise<void> {
  let started = performance.now();
  for (const item of items) {
    work(item);
    if (performance.now() - started < SLICE_MS) continue;
    await nextTask();
    started = performance.now();
  }
}

/** A long text has its request at the start or the end. */
function queryTerms(query: string): Set<string> {
  const all = terms(query.length > 2000 ? `${query.slice(0, 1000)} ${query.slice(-1000)}` : query);
  return new Set([...all.slice(0, MAX_QUERY_TERMS / 2), ...all.slice(-MAX_QUERY_TERMS / 2)]);
}

const serverOf = (tool: Searchable): string => tool.name.split("__", 1)[0] ?? "";

/** A full-text index of tools. Finish one call before making the next. */
export class ToolIndex {
  readonly #ids = new Map<Searchable, number>();
  readonly #tools = new Map<number, Searchable>();
  #lastId = 0;
  readonly #index = new MiniSearch({
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize: terms,
    processTerm: (term) => term,
    searchOptions: { boost: FIELD_WEIGHTS, tokenize: (term) => [term], bm25: { k: 1.2, b: 0.7, d: 0.2 } },
  });

  /** Indexes what is new in `tools`, and forgets what has left. */
  async update(tools: readonly Searchable[]): Promise<void> {
    const wanted = new Set(tools);
    await inSlices(this.#ids, ([tool, id]) => {
      if (wanted.has(tool)) return;
      this.#index.remove(toDocument(id, tool));
      this.#ids.delete(tool);
      this.#tools.delete(id);
    });
    await inSlices(wanted, (tool) => {
      if (this.#ids.has(tool)) return;
      this.#index.add(toDocument(++this.#lastId, tool));
      this.#ids.set(tool, this.#lastId);
      this.#tools.set(this.#lastId, tool);
    });
  }

  /** Every tool that matches at all, with its score. */
  async score(query: string): Promise<Map<Searchable, number>> {
    const scores = new Map<Searchable, number>();
    for (const term of queryTerms(query)) {
      for (const [id, score] of await this.#match(term)) {
        const tool = this.#tools.get(id);
        // The square root lets several fair matches beat one rare word that matched by chance.
        if (tool) scores.set(tool, (scores.get(tool) ?? 0) + Math.sqrt(score));
      }
    }
    const best = new Map<string, number>();
    for (const [tool, score] of scores) best.set(serverOf(tool), Math.max(score, best.get(serverOf(tool)) ?? 0));
    for (const [tool, score] of scores) scores.set(tool, score + SERVER_WEIGHT * (best.get(serverOf(tool)) ?? 0));
    return scores;
  }

  /** One word of the query counts once for a tool, by its best reading: as typed, a related word, or a near spelling. */
  async #match(term: string): Promise<Map<number, number>> {
    const scores = new Map<number, number>();
    const look = (reading: string, weight: number, options = {}): void => {
      for (const { id, score } of this.#index.search(reading, options)) {
        scores.set(id as number, Math.max(score * weight, scores.get(id as number) ?? 0));
      }
    };
    await inSlices([term, ...relatedTerms(term)], (reading) => look(reading, reading === term ? 1 : RELATED_WEIGHT));
    if (scores.size === 0 && term.length > 3) look(term, INEXACT_WEIGHT, { prefix: true, fuzzy: term.length > 4 && 1 });
    return scores;
  }
}
