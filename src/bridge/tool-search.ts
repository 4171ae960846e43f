import { ToolIndex, type Searchable } from "./search/tool-index.ts";

const index = new ToolIndex();
let lastSearch: Promise<unknown> = Promise.resolve();

async function search<T extends Searchable>(tools: readonly T[], query: string, limit: number): Promise<T[]> {
  await index.update(tools);
  const scores = await index.score(query);
  const typed = query.trim();
  const scoreOf = (tool: T): number =>
    tool.name === typed || tool.definition.name === typed ? Number.MAX_VALUE : (scores.get(tool) ?? 0);
  return tools
    .map((tool) => ({ tool, score: scoreOf(tool) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ tool }) => tool);
}

/**
 * The tools that best match a request in everyday words, best first. A tool's exact name always comes first.
 * The index is kept between calls and follows `tools` by the identity of its entries.
 */
export function searchTools<T extends Searchable>(tools: readonly T[], query: string, limit: number): Promise<T[]> {
  const found = lastSearch.then(() => search(tools, query, limit));
  lastSearch = found.catch(() => {});
  return found;
}
