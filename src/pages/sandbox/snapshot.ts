// The guest's memory after the DOM has loaded. The build saves it, and each document starts from a copy.
import { closeSync, fstatSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import type { Snapshot } from "quickjs-wasi";

export function writeSnapshot(file: string, { memory, ...layout }: Snapshot): void {
  writeFileSync(file, memory);
  writeFileSync(`${file}.json`, JSON.stringify(layout));
}

/** `release` gives the memory back at once, which a collection might not do for minutes. */
export function readSnapshot(file: string): { snapshot: Snapshot; release: () => void } {
  const descriptor = openSync(file, "r");
  const { size } = fstatSync(descriptor);
  const buffer = new ArrayBuffer(size, { maxByteLength: size });
  const memory = new Uint8Array(buffer, 0, size);
  readSync(descriptor, memory);
  closeSync(descriptor);
  const layout = JSON.parse(readFileSync(`${file}.json`, "utf8")) as Omit<Snapshot, "memory">;
  return { snapshot: { ...layout, memory }, release: () => buffer.resize(0) };
}
