// https://html.spec.whatwg.org/multipage/webappapis.html#import-maps
import { isRecord } from "../../base/json.ts";
import { parseUrl } from "../../base/url.ts";

const asUrl = (specifier: string, base: string): string | undefined =>
  parseUrl(specifier, /^\.{0,2}\//.test(specifier) ? base : undefined)?.href;

const covers = (key: string, name: string): boolean => key === name || (key.endsWith("/") && name.startsWith(key));

export class ImportMap {
  /** The top-level imports have the empty scope. */
  #rules: { scope: string; key: string; target: string | undefined }[] = [];

  /** Where two maps name the same specifier, the first wins. */
  add(text: string, base: string): void {
    const { imports, scopes } = JSON.parse(text) as { imports?: unknown; scopes?: unknown };
    const scoped = Object.entries(isRecord(scopes) ? scopes : {}).map(([scope, map]) => [
      new URL(scope, base).href,
      map,
    ]);
    for (const [scope, map] of [["", imports], ...scoped] as [string, unknown][]) {
      for (const [key, target] of Object.entries(isRecord(map) ? map : {})) {
        this.#rules.push({ scope, key: asUrl(key, base) ?? key, target: asUrl(String(target), base) });
      }
    }
    this.#rules.sort((a, b) => b.scope.length - a.scope.length || b.key.length - a.key.length);
  }

  resolve(specifier: string, base: string): string {
    const url = asUrl(specifier, base);
    const name = url ?? specifier;
    const rule = this.#rules.find(({ scope, key }) => (scope === "" || covers(scope, base)) && covers(key, name));
    const resolved = rule ? rule.target && rule.target + name.slice(rule.key.length) : url;
    if (!resolved) throw new TypeError(`Failed to resolve module specifier "${specifier}".`);
    return resolved;
  }
}
