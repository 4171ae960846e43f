export interface Row {
  name: string;
  unit: string;
  ours: number;
  /** The least that any page or program could do for the same job. */
  floor?: number;
  peer?: number;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Collects samples, and gives their medians in the order in which the rows first came. */
export function samples() {
  const rows = new Map<string, { unit: string; ours: number[]; floor: number[]; peer: number[] }>();
  return {
    add(who: "ours" | "floor" | "peer", name: string, value: number, unit = "ms") {
      if (!rows.has(name)) rows.set(name, { unit, ours: [], floor: [], peer: [] });
      rows.get(name)[who].push(value);
    },
    rows: (): Row[] =>
      [...rows].map(([name, { unit, ours, floor, peer }]) => ({
        name,
        unit,
        ours: median(ours),
        floor: floor.length > 0 ? median(floor) : undefined,
        peer: peer.length > 0 ? median(peer) : undefined,
      })),
  };
}

/** A Markdown table. Columns that are empty throughout are left out. */
export function table(rows: Row[], peerName = "Peer"): string {
  const figure = (value?: number) =>
    value === undefined
      ? ""
      : (value >= 100 ? Math.round(value) : Number(value.toPrecision(value >= 10 ? 2 : 3))).toLocaleString("en");
  const ratio = (over?: number, under?: number) =>
    over && under ? `${(over / under).toFixed(over / under < 3 ? 2 : 1)}x` : "";
  const lines = rows.map(({ name, unit, ours, floor, peer }) => [
    unit ? `${name} (${unit})` : name,
    figure(ours),
    figure(floor),
    ratio(ours, floor),
    figure(peer),
    ratio(peer, ours),
  ]);
  const header = ["Measure", "Gangway", "Floor", "Over floor", peerName, "Lead"];
  const used = header.map((_title, column) => lines.some((line) => line[column]));
  return [header, header.map((_title, column) => (column ? "---:" : "---")), ...lines]
    .map((line) => `| ${line.filter((_cell, column) => used[column]).join(" | ")} |`)
    .join("\n");
}
