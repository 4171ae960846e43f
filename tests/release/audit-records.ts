// Compares an audit export with version 1's. It may gain fields, and may hide more of a URL that holds a key.
import { expect } from "@playwright/test";

type Row = Record<string, unknown>;

/** An integer too long for a double is kept as text, so that a lost digit shows. */
export const parseJsonLines = (text: string): Row[] =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line.replace(/(?<=":)\d{16,}(?=[,}])/g, '"$&n"')));

export function parseCsv(text: string): Row[] {
  const cellsOf = (line: string) =>
    Array.from(line.matchAll(/"((?:[^"]|"")*)"|[^,]+/g), ([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare);
  const [columns, ...rows] = text.trim().split(/\r?\n/).map(cellsOf);
  return rows.map((cells) => Object.fromEntries(columns.map((column, index) => [column, cells[index]])));
}

export function expectSameRecords(now: Row[], before: Row[]) {
  expect(now).toHaveLength(before.length);
  for (const [index, old] of before.entries()) {
    const holdsKey = ["query", "path"].includes(old.server as string);
    const fields = Object.keys(old).filter((field) => field !== "serverUrl" || !holdsKey);
    const pick = (row: Row) => Object.fromEntries(fields.map((field) => [field, row[field]]));
    expect(pick(now[index])).toEqual(pick(old));
  }
}
